"""What all the rows of a run share: settings, secrets, prices and the budget."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..context import Scope
from ..llm.prices import OwnPrices
from ..running.budget import Budget
from ..scorers.score import Scoresheet
from ..settings import Settings
from .addresses import Passthrough
from .credentials import in_url
from .hooks import installed_hooks
from .redaction import Redactor, compile_patterns, map_strings
from .tape import Tape

if TYPE_CHECKING:
    from ..llm.failures import Health
    from ..results.record import Mode

canonical_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Recorder:
    def __init__(self, settings: Settings, budget: Budget) -> None:
        self.settings, self.budget = settings, budget
        self.prices = OwnPrices(settings.prices)
        self.passthrough = Passthrough(settings.passthrough)
        self.ignored = compile_patterns("eval_ignore", settings.ignore)
        self.redactor = Redactor(settings.redact)
        self.redactor.learn_environment()
        self.redactor.learn_all(in_url(settings.base_url or ""))
        self.health_by_model: dict[str, Health] = {}

    def health(self, model: str) -> Health:
        from ..llm.failures import Health

        return self.health_by_model.setdefault(model, Health())

    def comparable(self, request: Any) -> Any:
        """Applied to stored requests too, so a new pattern needs no new recording."""
        request = self.redactor.data(request)
        for pattern in self.ignored:
            request = map_strings(request, lambda text: pattern.sub("[ignored]", text))  # noqa: B023
        return request

    def key(self, kind: str, request: Any) -> str:
        text = canonical_json(request)
        if self.ignored or self.redactor.personal or self.redactor.secrets_in(text):
            text = canonical_json(self.comparable(request))
        return kind + text


@contextmanager
def use_cassette(
    path: Path | str | None,
    *,
    mode: Mode = "replay",
    **options: Any,
) -> Iterator[Tape]:
    """Record or replay a block of code outside pytest. With no path it runs live.

    `options` are named as the ini keys, less `eval_`: `base_url`, `prices`, `timeout` and so on.
    """
    settings = Settings(mode=mode, **options)
    tape = Tape(
        Recorder(settings, Budget(settings.budget)),
        str(path) if path else None,
        {},
        lambda mode: f"use_cassette({str(path)!r}, mode={mode!r})",
    )
    whole = False
    try:
        with installed_hooks(), Scope(tape, Scoresheet(graded=False)):
            yield tape
        whole = True
    finally:
        tape.settle()
        tape.save(whole=whole and not tape.fault())
