"""How a row ended: pass, miss, error or skipped, and why."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from traceback import walk_tb
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

from ..core.errors import Blocked, EvalError, SchemaMismatch
from ..scoring.score import Score, Scoresheet

if TYPE_CHECKING:
    from ..core.record import Outcome

LONGEST_REASON = 120
HOME = f"{Path('~').expanduser()}{os.sep}"
FORGOTTEN_ASSERT = EvalError(
    "The test made a score and tested none. Write `assert` before the scorer, or use check().",
    reason="score never tested",
)


class Finding(NamedTuple):
    reason: str
    detail: str
    score: Score | None = None
    output: Any = None
    turn: int = 0
    traceback_helps: bool = False


class Grade(NamedTuple):
    outcome: Outcome
    findings: list[Finding]


def grade(
    raised: BaseException | None,
    fault: BaseException | None,
    sheet: Scoresheet,
    misses: tuple[type[BaseException], ...],
) -> Grade:
    """`fault` is a failure of a call, whether or not the application let it through."""
    while isinstance(raised, BaseExceptionGroup) and len(raised.exceptions) == 1:
        raised = raised.exceptions[0]
    if fault or isinstance(raised, EvalError | Blocked):
        return error(fault or raised)
    findings = [from_score(score) for score in sheet.missed]
    if raised and isinstance(raised, (AssertionError, pytest.fail.Exception, *misses)):
        findings.append(from_failure(raised, sheet))
    elif raised and not is_skip(raised):
        return error(raised)
    if findings:
        return Grade("miss", findings)
    if raised:
        return Grade("skipped", [Finding(str(raised), "")])
    if sheet.made and sheet.last_tested is None:
        return error(FORGOTTEN_ASSERT)
    return Grade("pass", [])


def reasons_of(findings: Sequence[Finding]) -> list[str]:
    found = (
        f"turn {finding.turn}: {reason}" if finding.turn else str(reason)
        for finding in findings
        for reason in (finding.reason, *(() if finding.score is None else finding.score.also))
    )
    return list(dict.fromkeys(found))


def is_skip(raised: BaseException) -> bool:
    skip_test = getattr(sys.modules.get("unittest"), "SkipTest", ())
    return isinstance(raised, (pytest.skip.Exception, skip_test))


def error(raised: Any, *, in_fixture: bool = False) -> Grade:
    if isinstance(raised, EvalError | Blocked):
        return Grade("error", [Finding(raised.reason, str(raised))])
    name = type(raised).__name__
    reason = f"fixture failed: {name}" if in_fixture else name
    return Grade("error", [Finding(reason, f"{name}: {raised}", traceback_helps=True)])


def from_score(score: Score) -> Finding:
    return Finding(score.reason or "score failed", score.detail, score, score.output, score.turn)


def from_failure(raised: BaseException, sheet: Scoresheet) -> Finding:
    turn, message = len(sheet.conversation) // 2, str(raised)
    if isinstance(raised, SchemaMismatch):
        return Finding(raised.reason, message, output=raised.text, turn=turn)
    if not isinstance(raised, AssertionError | pytest.fail.Exception):
        return Finding(type(raised).__name__, message, turn=turn, traceback_helps=True)
    # pytest puts the test's own message first, and then its account of the expression.
    own_message, _, account = f"\n{message}".partition("\nassert ")
    score = sheet.last_tested
    failed = score is not None and not score.is_pass and score not in sheet.missed
    if score is not None and failed and is_about_score(own_message.strip(), account, raised):
        found = from_score(score)
        return found._replace(detail="\n".join(filter(None, [own_message.strip(), found.detail])))
    reason = own_message.strip().partition("\n")[0] or failing_line(raised) or "assertion failed"
    reason = reason.replace(HOME, f"~{os.sep}")  # it goes into baselines and pull requests
    return Finding(reason[:LONGEST_REASON], message, turn=turn, traceback_helps=True)


def is_about_score(own_message: str, account: str, raised: BaseException) -> bool:
    """A test may look at a failed score, go on, and then fail for another reason."""
    if account:
        return (
            "Score(" in account or " = all(" in account or (account, own_message) == ("False", "")
        )
    return failing_line(raised).startswith("assert")  # in a module that pytest has not rewritten


def failing_line(raised: BaseException) -> str:
    """The source of a bare `assert`, which unlike its values is the same for every row."""
    *_, (frame, number) = walk_tb(raised.__traceback__)
    name = frame.f_code.co_filename
    source = linecache.getline(name, number).strip()
    return source + linecache.getline(name, number + 1).strip() * source.endswith("(")
