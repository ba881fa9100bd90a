"""`within`: a number, give or take a tolerance."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

from ..core.errors import ScoreError
from ..datasets.numbers import read_number
from .equality import is_number, simplified
from .excerpts import shown
from .labels import Reason, own_reason
from .panels import Line, Panel
from .reporting import Reporting
from .score import Score


def within(
    actual: Any, expected: Any, tolerance: float, *, name: str = "value", reason: Reason = None
) -> Score:
    """Passes if `actual` is no further than `tolerance` from `expected`, the ends included."""
    target = given_number(expected, "within: expected")
    margin = given_number(tolerance, "within: tolerance")
    if margin < 0:
        raise ScoreError(f"within: tolerance is {margin}. It must be 0 or more.")
    number = None
    with suppress(ValueError):
        number = as_number(actual)
    if number is None:
        miss = f"{name}: not answered" if actual is None else f"{name}: not a number"
    elif (gap := abs(number - target)) <= margin or math.isclose(gap, margin):  # as 1.1 - 1 is
        miss = ""
    else:
        direction = "over" if number > target else "under"
        miss = own_reason(reason, number, target) or f"{name} {direction}-rated"
    wanted = f"{target:.15g} ± {margin:.15g}"
    return Score(
        not miss,
        miss,
        miss and f"{name}: expected {wanted}, got {shown(actual)}",
        output=actual,
        expected=expected,
        evidence={
            "measure": {"name": name, "expected": wanted, "actual": number, "within": not miss}
        },
    )


def as_number(value: Any) -> float:
    value = simplified(value)
    if isinstance(value, str):
        return read_number(value)
    if not is_number(value) or not abs(value) < 1e308:
        raise ValueError("is not a number")
    return float(value)


def given_number(value: Any, role: str) -> float:
    try:
        return as_number(value)
    except ValueError as problem:
        raise ScoreError(f"{role} is {shown(value)}, which {problem}.") from None


def _panel(measure: dict[str, Any]) -> Panel:
    actual = "no number" if measure["actual"] is None else f"{measure['actual']:.10g}"
    line = Line([measure["expected"], actual], "good" if measure["within"] else "bad")
    return Panel(f"Number: {measure['name']}", ["Expected", "Actual"], [line])


REPORTING = Reporting("measure", _panel)
