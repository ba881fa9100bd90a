"""Which row the running code belongs to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .call import Call
    from .session import RecordingSession


class Scope:
    """A row, or a wider-scoped fixture, while it runs."""

    def __init__(self, session: RecordingSession) -> None:
        self.session = session

    def __enter__(self) -> Scope:
        self.outer = inherited.get()
        self.interrupts = self.outer in open_scopes
        if self.outer:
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


def nearest_scope() -> Scope | None:
    """Whose rules a call is under, even if it is made after its row has ended or serves several."""
    return current() or next(iter(list(open_scopes)), None) or inherited.get()


@contextmanager
def let_through() -> Iterator[None]:
    token = unhooked.set(True)
    try:
        yield
    finally:
        unhooked.reset(token)
