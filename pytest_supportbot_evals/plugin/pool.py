"""Running the bodies of the next rows in worker threads, while each item waits for its own."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from contextvars import Context, copy_context
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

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


class Given(NamedTuple):
    """What the item that pytest has set up shares with the rows that start ahead of theirs."""

    fixtures: dict[str, Any]
    context: Context  # wider-scoped fixtures may have set variables in it
    run_async: RunAsync


class Job:
    def __init__(self, run: RowRun, given: Given) -> None:
        self.row_run, self.given = run, given
        run.job = self
        self.raised: BaseException | None = None
        self.context = given.context.copy()
        self.cancelled = self.abandoned = False
        self.running = threading.Lock()
        self.running.acquire()

    def run(self) -> None:
        __tracebackhide__ = True
        run = self.row_run
        run.scope.held_output = []
        try:
            with run.scope:
                run_with_own_fixtures(run, self.given.fixtures, self.given.run_async)
        except BaseException as raised:
            self.raised = raised
        if self.abandoned or isinstance(self.raised, KeyboardInterrupt):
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
        # Rows that only compute are slowed by threads, so a replay starts with none.
        self.wanted = 0 if session.config.stash[SETTINGS].mode == "replay" else size
        self.in_line: Job | None = None  # running in pytest's own thread
        self.lock = threading.Lock()
        self.watcher: threading.Thread | None = None
        self.closed = threading.Event()

    def run(self, run: RowRun, run_async: RunAsync) -> None:
        """Start this row and the next ones that need nothing more than it has, then wait for it."""
        __tracebackhide__ = True
        given = Given(run.item.funcargs, copy_context(), run_async)
        if not self.wanted:
            self.run_in_line(job := Job(run, given))
        else:
            job = run.job or self.submit(run, given)
            self.submit_followers(run, given)
            try:
                self.wait_for(job)
            except pytest.fail.Exception:  # a timeout
                self.abandon(job)
                raise
            self.undelivered.discard(job)
        job.deliver()

    def run_in_line(self, job: Job) -> None:
        __tracebackhide__ = True
        if not self.watcher:
            self.watcher = threading.Thread(target=self.watch, name="eval-idle", daemon=True)
            self.watcher.start()
        self.in_line = job
        try:
            job.context.run(job.run)
        finally:
            job.running.release()
            with self.lock:
                self.in_line = None

    def watch(self) -> None:
        """A row that waits in line, perhaps for the others, gets them started."""
        while self.in_line or not self.wanted:
            job, busy_before = self.in_line, time.process_time()
            if self.closed.wait(IDLE_SECONDS):
                return
            with self.lock:
                if job and job is self.in_line and was_idle(busy_before):
                    self.grow()
                    self.submit_followers(job.row_run, job.given)

    def submit_followers(self, run: RowRun, given: Given) -> None:
        position = self.positions[run.item]
        self.next_position = max(self.next_position, position + 1)
        # Handing rows over in batches spares a switch of threads for each one.
        running_low = self.next_position - position <= max(self.size, self.window // 2)
        while running_low and self.next_position < min(position + self.window, len(self.items)):
            follower = self.items[self.next_position]
            if not follower.get_closest_marker("skip"):
                if not can_follow(follower, run):
                    break
                self.submit(self.new_run(follower), given)
            self.next_position += 1

    def submit(self, run: RowRun, given: Given) -> Job:
        job = Job(run, given)
        run.item.stash[ROW_RUN] = run
        self.undelivered.add(job)
        self.queue.put(job)
        self.hire()
        return job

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

    def grow(self) -> None:
        """By steps, since one stall may be the disk's. A row in line counts as one in flight."""
        self.wanted = min(2 * self.wanted or 1, self.size - bool(self.in_line))
        self.hire()

    def wait_for(self, job: Job) -> None:
        while self.wanted < self.size:
            busy_before = time.process_time()
            if job.wait(IDLE_SECONDS):
                return
            if was_idle(busy_before):
                self.grow()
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
        self.closed.set()
        for _ in range(self.workers):
            self.queue.put(None)


def was_idle(busy_before: float) -> bool:
    return time.process_time() - busy_before < IDLE_SECONDS / 2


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
