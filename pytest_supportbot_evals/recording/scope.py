"""Which row the running code belongs to."""

from __future__ import annotations

import threading
from contextvars import ContextVar
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from .call import Call
    from .session import RecordingSession

OWN_THREADS = "eval-"
ROW_THREAD = f"{OWN_THREADS}row"  # runs one of several rows that overlap
# Why a call cannot be recorded.
AFTER_THE_TEST = "it was made after the test had ended. Wait for it inside the test."
IN_ANOTHER_PROCESS = (
    "it was made in a worker process. Use threads instead, or wrap the function that hands the "
    "work over in recorded(...)."
)


class Scope:
    """A row, a wider-scoped fixture or the import of test files, while it runs."""

    ordinary_test_running: ClassVar[bool] = True  # or at least no eval is
    # Code that ordinary tests share is running, so only its model calls are ours.
    models_only = False
    # Threads that a fixture or an import starts go on to serve ordinary tests too.
    shares_threads = False
    # Why no call can be recorded here, such as in a forked process.
    refusal: str | None = None

    def __init__(self, session: RecordingSession) -> None:
        self.session = session

    def __enter__(self) -> Scope:
        self.outer = inherited.get()
        self.thread = threading.current_thread()
        # A scope that another thread or task is in stays open for it.
        self.interrupts = self.outer in open_scopes and self.outer.thread is self.thread
        if self.outer and self.interrupts:
            open_scopes.discard(self.outer)
        inherited.set(self)
        open_scopes.add(self)
        return self

    def __exit__(self, *exception: object) -> None:
        open_scopes.discard(self)
        inherited.set(self.outer)
        if self.outer and self.interrupts:
            open_scopes.add(self.outer)


inherited: ContextVar[Scope | None] = ContextVar("eval_scope", default=None)
open_scopes: set[Scope] = set()
# True while a call that is already accounted for goes out, so that the hooks let it through.
unhooked: ContextVar[bool] = ContextVar("eval_unhooked", default=False)
# The `recorded` function that is running live. Its result stands for the calls that it makes.
enclosing_call: ContextVar[Call | None] = ContextVar("eval_enclosing_call", default=None)


def current() -> Scope | None:
    """A thread that outlives rows has no open scope of its own, and serves the only open one."""
    scope = inherited.get()
    if scope in open_scopes:
        return scope
    candidates = list(open_scopes)
    return candidates[0] if len(candidates) == 1 else None


def watching() -> Scope | None:
    """Whose rules a call is under, even if it is made after its row has ended or serves several."""
    if unhooked.get():
        return None
    own = inherited.get()
    if own in open_scopes:
        return own
    thread = threading.current_thread()
    # While rows run ahead in their threads, what the main thread sends is pytest's or a plugin's.
    is_pytest = own is None and thread is threading.main_thread()
    left_by_row = own is not None and not own.shares_threads
    for scope in list(open_scopes):
        if not ((is_pytest and scope.thread is not thread) or (left_by_row and scope.models_only)):
            return scope
    return own if left_by_row or not Scope.ordinary_test_running else None


class let_through:
    """A class, as a generator would cost more than the rest of an unwatched request."""

    def __enter__(self) -> None:
        self.token = unhooked.set(True)

    def __exit__(self, *exception: object) -> None:
        unhooked.reset(self.token)


def runs_live(scope: Scope) -> bool:
    """Nothing has to be recorded: the run is live, or a `recorded` function's result will be."""
    enclosing = enclosing_call.get()
    return scope.session.mode == "live" or (enclosing is not None and not enclosing.finished)
