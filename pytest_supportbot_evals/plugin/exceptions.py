"""What an exception in a row stands for: a failed assertion, a skip or an error."""

from __future__ import annotations

import linecache
import sys
from traceback import walk_tb

import pytest

from ..core.errors import SchemaMismatch
from ..rows.observed import Finding, Observed
from ..scoring.score import Scoresheet

ASSERTIONS = (AssertionError, pytest.fail.Exception)


def observe_in_test(
    observed: Observed, raised: BaseException, misses: tuple[type[Exception], ...]
) -> None:
    """`misses` are the exceptions that the suite counts as wrong answers."""
    while isinstance(raised, BaseExceptionGroup) and len(raised.exceptions) == 1:
        raised = raised.exceptions[0]
    error = Finding.of_error(raised)
    if error.traceback_helps and isinstance(raised, (*ASSERTIONS, *misses)):
        observed.failures.append(_failure(raised, observed.sheet))
    elif _is_skip(raised):
        observed.skip = str(raised)
    else:
        observed.errors.append(error)


def observe_in_fixture(observed: Observed, raised: BaseException, *, set_up: bool) -> None:
    if not (_is_skip(raised) or isinstance(raised, pytest.xfail.Exception)):
        observed.errors.append(Finding.of_error(raised, in_fixture=True))
    elif set_up:
        observed.skip = str(raised)


def _is_skip(raised: BaseException) -> bool:
    skip_test = getattr(sys.modules.get("unittest"), "SkipTest", ())
    return isinstance(raised, (pytest.skip.Exception, skip_test))


def _failure(raised: BaseException, sheet: Scoresheet) -> Finding:
    turn, message = len(sheet.conversation) // 2, str(raised)
    if isinstance(raised, SchemaMismatch):
        return Finding(raised.reason, message, output=raised.text, turn=turn)
    if not isinstance(raised, ASSERTIONS):
        return Finding(type(raised).__name__, message, turn=turn, traceback_helps=True)
    # pytest puts the test's own message first, and then its account of the expression.
    own_message, _, account = f"\n{message}".partition("\nassert ")
    own_message, score = own_message.strip(), sheet.last_tested
    failed = score is not None and not score.is_pass and score not in sheet.missed
    if score is not None and failed and _is_about_score(own_message, account, raised):
        detail = "\n".join(filter(None, [own_message, score.detail]))
        return Finding.of_score(score)._replace(detail=detail)
    reason = own_message.partition("\n")[0] or _failing_line(raised) or "assertion failed"
    return Finding(reason, message, turn=turn, traceback_helps=True)


def _is_about_score(own_message: str, account: str, raised: BaseException) -> bool:
    """A test may look at a failed score, go on, and then fail for another reason."""
    if account:
        return (
            "Score(" in account or " = all(" in account or (account, own_message) == ("False", "")
        )
    return _failing_line(raised).startswith("assert")  # in a module that pytest has not rewritten


def _failing_line(raised: BaseException) -> str:
    """The source of a bare `assert`, which unlike its values is the same for every row."""
    *_, (frame, number) = walk_tb(raised.__traceback__)
    name = frame.f_code.co_filename
    source = linecache.getline(name, number).strip()
    return source + linecache.getline(name, number + 1).strip() * source.endswith("(")
