"""`Score`, and the notes that a row keeps while its test runs."""

from __future__ import annotations

import os
import sys
from functools import lru_cache
from numbers import Real
from typing import TYPE_CHECKING, Any

from ..core.errors import ScoreError
from ..core.plain import plain
from ..datasets.rows import BadData
from ..datasets.tags import read_tags
from ..recording.scope import Scope, current

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.record import Evidence, Metric, MetricSummary
    from ..recording.session import RecordingSession
    from .panels import Panel

PACKAGE = __file__.rpartition("scoring")[0]


class Score:
    """Truthy when passed. `reason` is a short stable label that misses are grouped by.

    `output` is the value that was graded, and `expected` what it was held against. `also` lists
    further reasons, so that a baseline notices when a row that misses gets worse. `vacuous` says
    why a score could not have failed, as for a blank cell: a suite where it never could is red.
    """

    def __init__(
        self,
        passed: bool,
        reason: str | None = None,
        detail: str | None = None,
        *,
        output: Any = None,
        expected: Any = None,
        also: Sequence[str] = (),
        tags: Sequence[str] = (),
        evidence: Evidence | None = None,
        panel: Panel | None = None,
        vacuous: str | None = None,
    ) -> None:
        if type(passed).__name__ not in ("bool", "bool_"):  # NumPy's counts too
            raise ScoreError(
                f"Score(passed) takes True or False, not {passed!r}. "
                "Compare first, as in Score(similarity >= 0.8)."
            )
        self.is_pass = bool(passed)  # the result, for code that must not count as a test of it
        self.reason = str(reason) if reason else "" if passed else "score failed"
        self.detail = str(detail) if detail else ""
        self.output = output
        self.expected = expected
        self.also = [also] if isinstance(also, str) else also
        try:
            self.tags = list(read_tags(tags)) if tags else []
        except BadData as problem:
            raise ScoreError(f"Score(tags=...): {problem}") from None
        self.evidence: Evidence = (evidence or {}) | ({"panel": panel.stored()} if panel else {})
        self.vacuous = vacuous if passed else None
        self.tested = False
        self.site = _caller()
        self._sheet = current_sheet() or Scoresheet()
        self._sheet.made.append(self)
        self.turn = self._sheet.turn

    @property
    def passed(self) -> bool:
        self.tested, self._sheet.last_tested = True, self
        return self.is_pass

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"Score({self.is_pass}, reason={self.reason!r})"


def _caller() -> str:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
        frame = frame.f_back
    return _site(frame.f_code.co_filename, frame.f_lineno)


@lru_cache(maxsize=1024)
def _site(path: str, line: int) -> str:
    return f"{path.rpartition(os.sep)[2]}:{line}"


class Scoresheet:
    """What the scorers, `check`, `metric` and `turn` noted for one row."""

    def __init__(self) -> None:
        self.made: list[Score] = []
        self.last_tested: Score | None = None
        self.checks: list[tuple[str | None, Score]] = []  # with their names
        self.metrics: dict[str, Metric] = {}
        self.conversation: list[dict[str, Any]] = []
        self.turn = 0  # the one that a miss would name, from 1

    def forgotten(self) -> Score | None:
        """A score that the test never looked at, if it failed or the test looked at none."""
        untested = (score for score in self.made if not score.tested)
        return next((s for s in untested if not s.is_pass or self.last_tested is None), None)


class RowScope(Scope):
    """A row while it runs. Unlike a shared fixture's scope, it is graded."""

    def __init__(self, session: RecordingSession) -> None:
        super().__init__(session)
        self.sheet = Scoresheet()


def current_sheet() -> Scoresheet | None:
    return scope.sheet if isinstance(scope := current(), RowScope) else None


def check(score: Score | bool, *, name: str | None = None) -> bool:
    """Note a miss and go on. Each `name` gets a pass rate of its own, and may have a floor."""
    if not (name is None or (isinstance(name, str) and name.strip())):
        raise ScoreError(f'check() takes a name such as name="safe", not {name!r}.')
    if not isinstance(score, Score):
        score = Score(score, reason=None if score is True else "check failed")
    if sheet := current_sheet():
        sheet.checks.append((name, score))
    elif not score:  # outside a row nothing would report it
        raise AssertionError(f"{score.reason}\n{score.detail}")
    return score.passed


def metric(name: str, value: float, *, summary: MetricSummary = "mean") -> None:
    """Record a number or bool for the scorecard. `summary` is how a suite's rows add up."""
    if not isinstance(value, Real) or not abs(float(value)) < 1e300:
        raise ScoreError(f"metric({name!r}) takes a finite number or a bool, not {value!r}.")
    if summary not in ("mean", "sum", "p90"):
        raise ScoreError(f"metric({name!r}): summary is 'mean', 'sum' or 'p90', not {summary!r}.")
    if sheet := current_sheet():
        sheet.metrics[str(name)] = {"value": float(value), "summary": summary}


def turn(user: Any, assistant: Any) -> None:
    """Note one exchange of a conversation. Misses from here on name this turn."""
    if sheet := current_sheet():
        sheet.conversation += [
            {"role": "user", "content": plain(user)},
            {"role": "assistant", "content": plain(assistant)},
        ]
        sheet.turn = len(sheet.conversation) // 2
