"""Which row the running code belongs to."""

from __future__ import annotations

from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .recording.tape import Tape
    from .running.held_output import HeldOutput
    from .scorers.score import Scoresheet


class Scope:
    """A row, or a wider-scoped fixture, while it runs."""

    __slots__ = ("held_output", "sheet", "tape")

    def __init__(self, tape: Tape, sheet: Scoresheet) -> None:
        self.tape = tape
        self.sheet = sheet
        self.held_output: HeldOutput | None = None


inherited: ContextVar[Scope | None] = ContextVar("eval_scope", default=None)
open_scopes: set[Scope] = set()


def current() -> Scope | None:
    """A thread that outlives rows has no open scope of its own, and serves the only open one."""
    scope = inherited.get()
    if scope in open_scopes:
        return scope
    candidates = list(open_scopes)
    return candidates[0] if len(candidates) == 1 else None
