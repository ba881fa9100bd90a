"""What a run is compared with: the record of --eval-base, or else this machine's last results."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

from ..core.errors import EvalError
from ..results.storage import load_record
from .last_results import LastResults

if TYPE_CHECKING:
    from ..core.record import RunRecord
    from ..core.redaction import Redactor
    from ..core.settings import Settings

FREE_TEXT = ("input", "expected", "output", "outputs", "reason", "conversation", "spans")


class BaseRun:
    """The record is read at once: before money is spent, and before this run can replace it."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config, self.settings = config, settings
        try:
            self.named = load_record(settings.base) if settings.base else None
        except EvalError as problem:
            raise pytest.UsageError(f"--eval-base: {problem}") from None

    def add_changes(self, record: RunRecord, redactor: Redactor) -> None:
        cache = getattr(self.config, "cache", None)
        last = cache and LastResults(cache, self.settings.redact)
        base = self.named and _redacted(self.named, redactor)
        if not base and last and any("live_calls" in case for case in record["cases"]):
            base = last.base_for(record)
        if base:
            from ..results.changes import changes_since

            record["changes"] = changes_since(base, record, "run" if self.named else "cache")
        if last:
            last.update(record)


def _redacted(base: RunRecord, redactor: Redactor) -> RunRecord:
    """The base may be from before a pattern was added to eval_redact."""
    cases: list[Any] = base["cases"]
    for case in cases:
        case.update(redactor.data({name: case[name] for name in FREE_TEXT if name in case}))
    base["shared"] = redactor.data(base["shared"])
    return base
