"""An exception as the finding that makes a row an error."""

from __future__ import annotations

import re
from traceback import extract_tb

from ..core.errors import Blocked, EvalError, FatalModelError, JudgeError, ModelError
from .observed import Finding

# The reasons of the failures that say nothing of the request: the next try may well succeed.
OUTAGE = re.compile(
    r"(judge: |customer: )?(provider )?(error (408|429|5\d\d)|timeout|connection \w+"
    r"|server unreachable|(empty|unreadable) reply|gave no answer)"
)
RUNNER_FRAME = re.compile(r"[/\\](_pytest|pluggy|pytest_supportbot_evals|asyncio)[/\\]")
LIBRARY_FRAME = re.compile(r"[/\\](\w+-packages|python3[\d.]+|Lib|pytest_supportbot_evals)[/\\]")
MOST_FRAMES = 12


def error_finding(raised: BaseException, *, in_fixture: bool = False) -> Finding:
    if isinstance(raised, EvalError | Blocked):
        return Finding(raised.reason, str(raised), outage=_is_outage(raised))
    name = type(raised).__name__
    reason = f"fixture failed: {name}" if in_fixture else name
    return Finding(reason, f"{name}: {raised}", traceback_helps=True, traceback=_traceback(raised))


def raised_by_library(raised: BaseException) -> bool:
    """After a failed call, such an exception is how an SDK reports it, even if it is wrapped."""
    if isinstance(raised, BaseExceptionGroup):
        return all(map(raised_by_library, raised.exceptions))
    frames = extract_tb(raised.__traceback__)
    if frames and LIBRARY_FRAME.search(frames[-1].filename):
        return True
    return raised.__cause__ is not None and raised_by_library(raised.__cause__)


def _is_outage(raised: EvalError | Blocked) -> bool:
    of_model = isinstance(raised, ModelError | JudgeError)
    return (
        of_model
        and not isinstance(raised, FatalModelError)
        and bool(OUTAGE.fullmatch(raised.reason))
    )


def _traceback(raised: BaseException) -> str:
    frames = [f for f in extract_tb(raised.__traceback__) if not RUNNER_FRAME.search(f.filename)]
    if len(frames) > MOST_FRAMES:
        frames[MOST_FRAMES // 2 : -MOST_FRAMES // 2] = []
    return "\n".join(
        f"{frame.filename.rpartition('-packages/')[2]}:{frame.lineno} in {frame.name}\n"
        f"    {frame.line}"
        for frame in frames
    )
