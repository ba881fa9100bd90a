"""What an exception in a row stands for: a failed assertion, a skip or an error."""

from __future__ import annotations

import linecache
import sys
from traceback import walk_tb

import pytest

from ..core.errors import EvalError, SchemaMismatch
from ..rows.errors import error_finding, raised_by_library
from ..rows.messages import wording_of
from ..rows.observed import Finding, Observed
from ..scoring.score import Scoresheet

ASSERTIONS = (AssertionError, pytest.fail.Exception)


def observe_in_test(
    observed: Observed, raised: BaseException, misses: tuple[type[Exception], ...]
) -> None:
    """`misses` are the exceptions that the suite counts as wrong answers."""
    while isinstance(raised, BaseExceptionGroup) and len(raised.exceptions) == 1:
        raised = raised.exceptions[0]
    if _is_timeout(raised):
        observed.errors.append(error_finding(raised)._replace(reason="timeout"))
    elif isinstance(raised, (*ASSERTIONS, *misses)) and not isinstance(raised, EvalError):
        observed.failures.append(_failure(raised, observed.sheet))
    elif _is_skip(raised):
        observed.skip = str(raised)
    elif not (observed.errors and raised_by_library(raised)):  # as an SDK reports a failed call
        observed.errors.append(error_finding(raised))


def _is_timeout(raised: BaseException) -> bool:
    """pytest-timeout ends a test with pytest.fail, which would read as a wrong answer."""
    if isinstance(raised, pytest.fail.Exception):
        modules = (frame.f_globals.get("__name__") for frame, _ in walk_tb(raised.__traceback__))
        return "pytest_timeout" in list(modules)[-4:]
    return any("Timeout" in kind.__name__ for kind in type(raised).__mro__)


def observe_in_fixture(observed: Observed, raised: BaseException, *, set_up: bool) -> None:
    if not (_is_skip(raised) or isinstance(raised, pytest.xfail.Exception)):
        observed.errors.append(error_finding(raised, in_fixture=True))
    elif set_up:
        observed.skip = str(raised)


def _is_skip(raised: BaseException) -> bool:
    skip_test = getattr(sys.modules.get("unittest"), "SkipTest", ())
    return isinstance(raised, (pytest.skip.Exception, skip_test))


def _failure(raised: BaseException, sheet: Scoresheet) -> Finding:
    turn, message = sheet.turn, str(raised)
    if isinstance(raised, SchemaMismatch):
        return Finding(raised.reason, message, output=raised.text, turn=turn)
    if not isinstance(raised, ASSERTIONS):
        return Finding(type(raised).__name__, message, turn=turn, traceback_helps=True)
    # pytest puts the test's own message first, and then its account of the expression.
    own_message, _, account = f"\n{message}".partition("\nassert ")
    own_message, score = own_message.strip(), sheet.last_tested
    failed = (
        score is not None
        and not score.is_pass
        and all(score is not checked for _, checked in sheet.checks)
    )
    if score is not None and failed and _is_about_score(own_message, account, raised):
        detail = "\n".join(filter(None, [own_message, score.detail]))
        return Finding.of_score(score)._replace(detail=detail)
    reason = own_message.partition("\n")[0] or _failing_line(raised) or "assertion failed"
    wording = wording_of(reason, *_place(raised)) if own_message else None
    return Finding(reason, message, turn=turn, wording=wording, traceback_helps=True)


def _is_about_score(own_message: str, account: str, raised: BaseException) -> bool:
    """A test may look at a failed score, go on, and then fail for another reason."""
    if account:
        return (
            "Score(" in account or " = all(" in account or (account, own_message) == ("False", "")
        )
    return _failing_line(raised).startswith("assert")  # in a module that pytest has not rewritten


def _failing_line(raised: BaseException) -> str:
    """The source of a bare `assert`, which unlike its values is the same for every row."""
    name, number = _place(raised)
    source = linecache.getline(name, number).strip()
    return source + linecache.getline(name, number + 1).strip() * source.endswith("(")


def _place(raised: BaseException) -> tuple[str, int]:
    """The statement that failed: for pytest.fail, the one that called it."""
    frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(raised.__traceback__)]
    return frames[-2] if frames[1:] and isinstance(raised, pytest.fail.Exception) else frames[-1]
