"""What we change in the process while evals run. An ordinary test never sees any of it."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pytest

from ..recording.adapters.patching import Patches
from ..recording.run_context import RunContext
from ..recording.stand_in_keys import StandInKeys
from .held_output import hold_logs, redact_live_logs, route_streams


@contextmanager
def rare_collections() -> Iterator[None]:
    """Items live until the run ends, so frequent garbage collections would scan them in vain."""
    before = gc.get_threshold()
    gc.set_threshold(50_000, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*before)


class EvalState:
    def __init__(self, config: pytest.Config, context: RunContext) -> None:
        self.config, self.context = config, context
        self.patches = Patches()
        self.undo: ExitStack | None = None

    def enter(self) -> None:
        if self.undo:
            return
        self.undo = undo = ExitStack()
        undo.callback(self.patches.undo)
        undo.enter_context(rare_collections())
        if not gc.get_freeze_count():
            gc.freeze()
            undo.callback(gc.unfreeze)
        if self.context.settings.mode == "replay":
            keys = StandInKeys(self.context.settings.keys)
            keys.set()
            undo.callback(keys.unset)
        redact_live_logs(self.patches, self.config, self.context.redactor)
        if self.config.getoption("capture", "no") in ("no", "tee-sys"):
            route_streams(self.patches, self.context.redactor)

    def hold_output(self) -> None:
        """Rows are about to run ahead of their items."""
        hold_logs(self.patches)
        route_streams(self.patches, self.context.redactor)

    def leave(self) -> None:
        if self.undo:
            self.undo.close()
            self.undo = None
