"""The one place that decides whether another live call may start."""

from __future__ import annotations

import threading
from collections.abc import Callable

from .errors import EvalError


class Budget:
    def __init__(self, limit: float | None, total: Callable[[float], float] = float) -> None:
        """`total` is told what this process has spent, and gives what the whole run has."""
        self.limit, self.total = limit, total
        self.spent = 0.0
        self.unpriced_calls = 0
        self.unseen: set[str] = set()  # addresses and programs whose traffic we could not read
        self.stopped: str | None = None  # why the run cannot go on
        self.halted = False  # by -x or Ctrl-C
        self.lock = threading.Lock()

    def spend(self, cost: float | None) -> None:
        with self.lock:
            self.spent += cost or 0
            self.unpriced_calls += cost is None
        self.total(self.spent)

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or why

    def refusal(self, *, priced: bool) -> EvalError | None:
        if self.stopped or self.halted:
            return EvalError("The run stopped before this call.", reason="run stopped")
        # The margin keeps a sum of floats that falls just short from buying one more call.
        if priced and self.limit is not None and self.total(self.spent) >= self.limit * (1 - 1e-9):
            return EvalError(
                "The budget is spent. Raise --eval-budget; in record mode the same command "
                "resumes where this run ended.",
                reason="budget spent",
            )
        return None
