"""Running the bodies of the next rows in worker threads, while each item waits for its own."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextvars import copy_context
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import pytest

from ..recording.scope import ROW_THREAD
from .entry import ROW_RUN, SETTINGS
from .row_body import RunAsync, run_with_own_fixtures
from .suite import row_of

if TYPE_CHECKING:
    from .row_run import RowRun

# Rows may finish this far ahead, times the concurrency, so that a slow one holds up no worker.
WINDOW = 16
IDLE_SECONDS = 0.02


class Job:
    def __init__(self, run: RowRun, shared: dict[str, Any], run_async: RunAsync) -> None:
        self.row_run, self.shared, self.run_async = run, shared, run_async
        self.raised: BaseException | None = None
        self.context = copy_context()  # wider-scoped fixtures may have set variables in it
        self.cancelled = self.abandoned = False
        self.running = threading.Lock()
        self.running.acquire()

    def run(self) -> None:
        __tracebackhide__ = True
        run = self.row_run
        run.scope.held_output = []
        try:
            with run.scope:
                run_with_own_fixtures(run, self.shared, self.run_async)
        except BaseException as raised:
            self.raised = raised
        if self.abandoned:
            return
        try:
            run.end_body(self.raised)
            run.close()
        except BaseException as raised:
            self.raised, run.body_ended = raised, False

    def wait(self, seconds: float = -1) -> bool:
        if self.abandoned:
            return True
        if done := self.running.acquire(timeout=seconds):
            self.running.release()
        return done

    def deliver(self) -> None:
        """Give the item what its finished row printed, logged and raised."""
        __tracebackhide__ = True
        held, self.row_run.scope.held_output = self.row_run.scope.held_output, None
        for write in held or ():
            write()
        if self.raised:
            raise self.raised


class Pool:
    def __init__(
        self,
        size: int,
        session: pytest.Session,
        new_run: Callable[[pytest.Function], RowRun],
    ) -> None:
        self.size, self.new_run = size, new_run
        self.items: Sequence[Any] = session.items
        self.positions = {item: index for index, item in enumerate(self.items)}
        # With -x, every row started ahead may be money spent for nothing.
        self.window = size if session.config.option.maxfail else size * WINDOW
        self.next_position = 0
        self.queue: SimpleQueue[Job | None] = SimpleQueue()
        self.undelivered: set[Job] = set()
        self.workers = 0
        self.wanted = 1 if session.config.stash[SETTINGS].mode == "replay" else size

    def run(self, run: RowRun, run_async: RunAsync) -> None:
        """Start this row and the next ones that need nothing more than it has, then wait for it."""
        __tracebackhide__ = True
        leader = run.item
        position = self.positions[leader]
        if not run.job:
            self.submit(run, leader, run_async)
        self.next_position = max(self.next_position, position + 1)
        # Handing rows over in batches spares a switch of threads for each one.
        running_low = self.next_position - position <= max(self.size, self.window // 2)
        while running_low and self.next_position < min(position + self.window, len(self.items)):
            follower = self.items[self.next_position]
            if not follower.get_closest_marker("skip"):
                if not can_follow(follower, run):
                    break
                self.submit(self.new_run(follower), leader, run_async)
            self.next_position += 1
        assert run.job is not None
        try:
            self.wait_for(run.job)
        except pytest.fail.Exception:  # a timeout
            self.abandon(run.job)
            raise
        self.undelivered.discard(run.job)
        run.job.deliver()

    def submit(self, run: RowRun, leader: pytest.Function, run_async: RunAsync) -> None:
        run.job = Job(run, leader.funcargs, run_async)
        run.item.stash[ROW_RUN] = run
        self.undelivered.add(run.job)
        self.queue.put(run.job)
        self.hire()

    def abandon(self, job: Job) -> None:
        """A thread cannot be stopped, so another takes its place."""
        job.cancelled = job.abandoned = True
        job.row_run.recording.mode = "replay"  # if it wakes, it must not spend
        self.undelivered.discard(job)
        self.workers -= 1
        self.hire()

    def hire(self) -> None:
        while self.workers < min(self.wanted, len(self.undelivered)):
            self.workers += 1
            # Daemons, so that Ctrl-C need not wait for a stalled call.
            threading.Thread(target=self.work, name=ROW_THREAD, daemon=True).start()

    def wait_for(self, job: Job) -> None:
        """Rows that only compute are slowed by more threads, so a replay waits to see one idle."""
        while self.wanted < self.size:
            busy_before = time.process_time()
            if job.wait(IDLE_SECONDS):
                return
            if time.process_time() - busy_before < IDLE_SECONDS / 2:
                self.wanted = min(2 * self.wanted, self.size)  # one stall may be the disk's
                self.hire()
        job.wait()

    def work(self) -> None:
        while job := self.queue.get():
            if not job.cancelled:
                job.context.run(job.run)
            job.running.release()

    def drain(self, seconds: float) -> bool:
        """Start no more rows, and wait for those in flight. False if some still are."""
        for job in self.undelivered:
            job.cancelled = True
        deadline = time.monotonic() + seconds
        for job in list(self.undelivered):
            if job.wait(max(0, deadline - time.monotonic())):
                self.undelivered.discard(job)
        return not self.undelivered

    def close(self) -> None:
        for _ in range(self.workers):
            self.queue.put(None)


def can_follow(item: pytest.Function, leader: RowRun) -> bool:
    """It has no mark that is yet to be weighed, and shares every fixture that is set up."""
    row = row_of(item)
    if not row or row.suite is not leader.suite:
        return False
    if any(mark not in leader.item.own_markers for mark in item.own_markers):
        return False
    mine, theirs = item.callspec.indices, leader.item.callspec.indices
    suite = leader.suite
    shared = (n for n in mine if n in suite.fixtures and suite.fixtures[n].scope != "function")
    return all(mine[name] == theirs[name] or name in suite.parameters for name in shared)
