"""Where each row's body runs: in line, on the shared event loop, or in the pool."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pytest

from ..core.budget import Budget
from .entry import SETTINGS
from .pool import Pool, why_serial
from .row_run import RowRun
from .suite import Suite

if TYPE_CHECKING:
    from .event_loop import EventLoop


class Scheduler:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.pool: Pool | None = None
        self.pooled: set[Suite] = set()

    def plan(
        self,
        session: pytest.Session,
        first_items: Mapping[Suite, Any],
        new_run: Callable[[pytest.Function], RowRun],
    ) -> Iterator[str]:
        """Choose the suites whose rows overlap. Yields a note for each that will not."""
        config = session.config
        size = config.stash[SETTINGS].concurrency
        if size == 1 or config.getoption("usepdb", False) or config.getoption("trace", False):
            return
        if hasattr(config, "workerinput"):
            yield "Each xdist worker runs one row at a time, whatever --eval-concurrency is."
            return
        self.pool = Pool(size, session, new_run)
        for suite, item in first_items.items():
            if why := why_serial(suite, item.obj, item.callspec.params):
                yield f"{suite.name} runs serially: {why}."
            else:
                self.pooled.add(suite)

    @cached_property
    def loop(self) -> EventLoop:
        from .event_loop import EventLoop

        return EventLoop()

    def run(self, run: RowRun) -> bool:
        """False if another plugin is to run it."""
        __tracebackhide__ = True
        if self.pool and run.pooled:
            loop = self.loop if inspect.iscoroutinefunction(run.function) else None
            if loop:
                loop.start()
            self.pool.run(run, loop)
            return True
        item = run.item
        is_async = inspect.iscoroutinefunction(item.obj)  # not if pytest-asyncio has taken it
        if is_async and "anyio_backend" in run.suite.fixtures:
            return False
        run.run_body(item.obj, item.funcargs, is_async and self.loop.run_here)
        return True

    def wind_down(self, seconds: float | None = None) -> bool:
        """Let rows that ran ahead finish the call that they are in. False if some have not."""
        if not (self.pool and self.pool.undelivered):
            return True
        self.budget.halted = True
        self.budget.halted = not self.pool.drain(seconds)
        return not self.budget.halted

    def close(self) -> None:
        if self.pool:
            self.pool.close()
        if "loop" in vars(self):
            self.loop.close()
