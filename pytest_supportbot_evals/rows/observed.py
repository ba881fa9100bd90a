"""What happened in a row. Its phases only add to this, and `verdict.decide` alone grades it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import Blocked, EvalError
from ..scoring.score import Score, Scoresheet


class Finding(NamedTuple):
    """One thing that went wrong."""

    reason: str
    detail: str = ""
    score: Score | None = None
    output: Any = None
    turn: int = 0
    traceback_helps: bool = False

    @classmethod
    def of_score(cls, score: Score) -> Finding:
        return cls(score.reason, score.detail, score, score.output, score.turn)

    @classmethod
    def of_error(cls, raised: BaseException, *, in_fixture: bool = False) -> Finding:
        if isinstance(raised, EvalError | Blocked):
            return cls(raised.reason, str(raised))
        name = type(raised).__name__
        reason = f"fixture failed: {name}" if in_fixture else name
        return cls(reason, f"{name}: {raised}", traceback_helps=True)

    @property
    def reasons(self) -> list[str]:
        found = (self.reason, *(() if self.score is None else self.score.also))
        return [f"turn {self.turn}: {reason}" if self.turn else str(reason) for reason in found]


@dataclass
class Observed:
    sheet: Scoresheet = field(default_factory=Scoresheet)
    tags: Sequence[str] = ()
    errors: list[Finding] = field(default_factory=list)  # the first is the cause
    failures: list[Finding] = field(default_factory=list)  # of assertions
    skip: str | None = None
    xfail: bool = False  # the user expects a miss
    # How the row missed when it was recorded, if it is now replayed on redacted replies.
    hidden_by_redaction: list[Finding] = field(default_factory=list)
