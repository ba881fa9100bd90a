"""What we change in the process while evals run. An ordinary test never sees any of it."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from ..recording.adapters.patching import Patches
from ..recording.run_context import RunContext
from ..recording.scope import Scope
from ..recording.stand_in_keys import StandInKeys
from .garbage import rare_collections
from .held_output import Streams, current_streams, hold_logs, redact_live_logs, route_streams

NUMBERING = threading.RLock()


def one_at_a_time(mktemp: Callable[..., Path], *args: Any, **kwargs: Any) -> Path:
    """pytest numbers its folders by looking at those there are, and gives up after ten clashes."""
    with NUMBERING:
        return mktemp(*args, **kwargs)


class EvalState:
    def __init__(self, config: pytest.Config, context: RunContext) -> None:
        self.config, self.context = config, context
        self.patches = Patches()
        self.uncaptured: Streams = {}  # as they are between tests
        self.routed: Streams = {}
        self.undo: ExitStack | None = None

    def enter(self) -> None:
        if self.undo:
            return
        self.undo = undo = ExitStack()
        undo.callback(self.patches.undo)
        Scope.ordinary_test_running = False
        undo.callback(setattr, Scope, "ordinary_test_running", True)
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
            route_streams(self.patches, self.context.redactor, current_streams())

    def allow_overlap(self) -> None:
        """Rows are about to run ahead of their items."""
        if self.routed == (streams_now := current_streams()):
            return
        self.routed = streams_now
        self.patches.wrap(pytest.TempPathFactory, "mktemp", one_at_a_time)
        hold_logs(self.patches)
        for streams in (self.uncaptured, streams_now):
            route_streams(self.patches, self.context.redactor, streams)

    def leave(self) -> None:
        if self.undo:
            self.undo.close()
            self.undo, self.routed = None, {}

    def finish(self, *, only_evals: bool) -> None:
        """pytest collects garbage several times as it ends. Once is enough for what rows left."""
        if only_evals:
            gc.collect()
        self.leave()
        if only_evals:
            gc.freeze()
