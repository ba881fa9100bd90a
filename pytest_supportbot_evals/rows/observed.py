"""What happened in a row. Its phases only add to this, and `verdict.decide` alone grades it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..scoring.score import Score, Scoresheet


class Finding(NamedTuple):
    """One thing that went wrong."""

    reason: str
    detail: str = ""
    score: Score | None = None
    output: Any = None
    turn: int = 0
    check: str | None = None  # the name that it was checked under
    wording: str | None = None  # a pattern for the reason, whatever values its message holds
    outage: bool = False  # the provider failed, through no fault of the request
    traceback_helps: bool = False
    traceback: str = ""

    @classmethod
    def of_score(cls, score: Score, check: str | None = None) -> Finding:
        return cls(score.reason, score.detail, score, score.output, score.turn, check)

    @property
    def prefix(self) -> str:
        return (f"turn {self.turn}: " if self.turn else "") + (
            (self.check and f"{self.check}: ") or ""
        )

    @property
    def reasons(self) -> list[str]:
        found = (self.reason, *(() if self.score is None else self.score.also))
        return [f"{self.prefix}{reason}" for reason in found]

    def is_like(self, reason: str, accepted: str) -> bool:
        """Is one of its reasons the accepted one, or the same message with other values?"""
        if reason == accepted or not self.wording:
            return reason == accepted
        return bool(re.fullmatch(re.escape(self.prefix) + self.wording, accepted))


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
    earlier_miss: list[Finding] = field(default_factory=list)  # if this is a rerun
