"""What all the rows of a run share: settings, secrets, prices and the budget."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.budget import Budget
from ..core.redaction import Redactor, compile_patterns, map_strings
from ..core.settings import Settings
from ..providers.prices import OwnPrices
from .adapters import installed_hooks
from .addresses import Passthrough
from .credentials import in_url
from .scope import Scope
from .session import RecordingSession

if TYPE_CHECKING:
    from ..core.record import Mode

canonical_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class RunContext:
    def __init__(self, settings: Settings, budget: Budget) -> None:
        self.settings, self.budget = settings, budget
        self.prices = OwnPrices(settings.prices)
        self.passthrough = Passthrough(settings.passthrough)
        self.ignored = compile_patterns("eval_ignore", settings.ignore)
        self.redactor = Redactor(settings.redact)
        self.redactor.learn_environment()
        self.redactor.learn_all(in_url(settings.base_url or ""))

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
) -> Iterator[RecordingSession]:
    """Record or replay a block of code outside pytest. With no path it runs live.

    `options` are named as the ini keys, less `eval_`: `base_url`, `prices`, `timeout` and so on.
    """
    settings = Settings(mode=mode, **options)
    session = RecordingSession(
        RunContext(settings, Budget(settings.budget)),
        str(path) if path else None,
        {},
        lambda mode: f"use_cassette({str(path)!r}, mode={mode!r})",
    )
    whole = False
    try:
        with installed_hooks(), Scope(session):
            yield session
        whole = True
    finally:
        session.settle()
        session.save(whole=whole and not session.fault())
