"""Where each row's body runs: in line, on the shared event loop, or in the pool."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pytest

from ..core.budget import Budget
from .entry import SETTINGS
from .options import command
from .overlap import is_async, obstacle, row_fixtures, undeclared_fixture
from .pool import Pool
from .row_body import run_body, run_with_own_fixtures
from .row_run import RowRun
from .suite import Suite

if TYPE_CHECKING:
    from .event_loop import EventLoop

MOST_WORKERS_ADVISED = 8


class Scheduler:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.pool: Pool | None = None

    def plan(
        self,
        session: pytest.Session,
        first_items: Mapping[Suite, Any],
        new_run: Callable[[pytest.Function], RowRun],
    ) -> Iterator[str]:
        """Choose the suites whose rows overlap. Yields a note for each that will not."""
        config = session.config
        settings, size = config.stash[SETTINGS], config.stash[SETTINGS].concurrency
        debugging = config.getoption("usepdb", False) or config.getoption("trace", False)
        if size > 1 and hasattr(config, "workerinput"):
            yield "Each xdist worker runs one row at a time, whatever --eval-concurrency is."
        elif size > 1 and not debugging:
            self.pool = Pool(size, session, new_run)
        for suite, item in first_items.items():
            why, fixture = obstacle(suite, item), undeclared_fixture(suite)
            suite.pooled = bool(self.pool and not (why or fixture))
            # Also when serial, so that a row behaves the same whatever the concurrency.
            if suite.pooled or (suite.marker.concurrent and not why):
                suite.row_fixtures = row_fixtures(suite)
            if self.pool and why:
                again = command(config, [suite.test], settings.mode)
                yield (
                    f"{suite.name} runs one row at a time, because {why}. To overlap its rows "
                    f"in several processes, run: {again} -n {min(size, MOST_WORKERS_ADVISED)}"
                )
            elif self.pool and fixture:
                yield (
                    f"{suite.name} runs one row at a time, because it uses the fixture "
                    f"`{fixture}`. If each row's fixtures are independent, add concurrent=True "
                    "to its golden marker."
                )

    @cached_property
    def loop(self) -> EventLoop:
        from .event_loop import EventLoop

        return EventLoop()

    def run(self, run: RowRun) -> bool:
        """False if another plugin is to run it."""
        __tracebackhide__ = True
        item, suite = run.item, run.suite
        if suite.row_fixtures is None:
            is_coroutine = inspect.iscoroutinefunction(item.obj)  # not if pytest-asyncio took it
            if is_coroutine and "anyio_backend" in suite.fixtures:
                return False
            run_body(run, self.loop.run_here if is_coroutine else None)
        elif self.pool and suite.pooled:
            if inspect.iscoroutinefunction(run.function) or any(map(is_async, suite.row_fixtures)):
                self.loop.start()
            self.pool.run(run, lambda steps: self.loop.run_shared(steps))
        else:
            run_with_own_fixtures(run, item.funcargs, lambda steps: self.loop.run_here(steps))
        return True

    def wind_down(self, seconds: float) -> bool:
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
