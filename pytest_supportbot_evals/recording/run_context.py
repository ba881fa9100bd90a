"""What all the rows of a run share: settings, secrets, prices and the budget."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.budget import Budget
from ..core.redaction import Redactor, compile_patterns
from ..core.settings import Settings
from ..providers.prices import OwnPrices
from .adapters import installed_hooks
from .addresses import Passthrough, Services
from .credentials import in_url
from .matching import Matcher
from .scope import Scope
from .session import RecordingSession
from .store.folder import CassetteFolder

if TYPE_CHECKING:
    from ..core.record import Mode
    from .estimate import Estimate
    from .reuse import Reuse


class RunContext:
    def __init__(self, settings: Settings, budget: Budget, *, has_folder: bool = True) -> None:
        self.settings, self.budget = settings, budget
        self.prices = OwnPrices(settings.prices)
        self.passthrough = Passthrough(settings.passthrough)
        self.frozen = Services("eval_frozen", settings.frozen)
        self.redactor = Redactor(settings.redact)
        self.redactor.learn_environment()
        self.redactor.learn_all(in_url(settings.base_url or ""))
        self.matcher = Matcher(self.redactor, compile_patterns("eval_ignore", settings.ignore))
        self.folder = CassetteFolder(settings.cassettes if has_folder else None)
        self.notes: list[str] = []
        self.writes: list[str] = []  # sent to other services
        self.estimates: dict[str, Estimate] = {}  # of shared fixtures and imports, by cassette
        # Given the head of a cassette: whether its test, variant or row is gone.
        self.is_left_over: Callable[[dict[str, Any]], bool] = lambda about: False

    @cached_property
    def reuse(self) -> Reuse:
        from .reuse import Reuse

        return Reuse(self.folder, self.matcher, lambda about: self.is_left_over(about))

    @property
    def freezes(self) -> bool:
        return (self.settings.dry_run or self.settings.mode) in ("live", "rerecord")

    def is_frozen(self, host: str, port: int | None) -> bool:
        return self.freezes and self.frozen.lists(host, port)

    def is_frozen_function(self, name: str) -> bool:
        """Only by its name, since one that `*` froze might be the model."""
        return self.freezes and (name.lower(), None) in self.frozen.services

    def take_news(self) -> dict[str, Any]:
        """What the controller has yet to hear. Rows in other threads may be adding to it."""
        outbox, released, notes = self.folder.outbox or {}, self.folder.released, self.notes
        return {
            "files": {name: outbox.pop(name) for name in list(outbox)},
            "released": [released.pop() for _ in range(len(released))],
            "estimates": {path: self.estimates.pop(path) for path in list(self.estimates)},
            "writes": self.redactor.data([self.writes.pop() for _ in range(len(self.writes))]),
            "notes": [notes.pop(0) for _ in range(len(notes))],
        }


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
    if mode not in (modes := ("replay", "record", "rerecord", "live")):
        raise ValueError(f"mode must be one of {', '.join(modes)}, not {mode!r}.")
    settings = Settings(mode=mode, **options)
    session = RecordingSession(
        RunContext(settings, Budget(settings.budget), has_folder=False),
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
