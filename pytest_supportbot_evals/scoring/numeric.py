"""`within`: a number, give or take a tolerance."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

from ..core.errors import ScoreError
from ..datasets.numbers import read_number
from .equality import is_number, shown, simplified
from .labels import Reason, own_reason
from .score import Score


def within(
    actual: Any, expected: Any, tolerance: float, *, name: str = "value", reason: Reason = None
) -> Score:
    """Passes if `actual` is no further than `tolerance` from `expected`, the ends included."""
    target, margin = _given_number(expected, "expected"), _given_number(tolerance, "tolerance")
    if margin < 0:
        raise ScoreError(f"within: tolerance is {margin}. It must be 0 or more.")
    number = None
    with suppress(ValueError):
        number = as_number(actual)
    if number is None:
        miss = f"{name}: not answered" if actual is None else f"{name}: not a number"
    elif (gap := abs(number - target)) <= margin or math.isclose(gap, margin):  # as 1.1 - 1 is
        return Score(True, output=actual, expected=expected)
    else:
        direction = "over" if number > target else "under"
        miss = own_reason(reason, number, target) or f"{name} {direction}-rated"
    detail = f"{name}: expected {target:.15g} ± {margin:.15g}, got {shown(actual)}"
    return Score(False, miss, detail, output=actual, expected=expected)


def as_number(value: Any) -> float:
    value = simplified(value)
    if isinstance(value, str):
        return read_number(value)
    if not is_number(value) or not abs(value) < 1e308:
        raise ValueError("is not a number")
    return float(value)


def _given_number(value: Any, role: str) -> float:
    try:
        return as_number(value)
    except ValueError as problem:
        raise ScoreError(f"within: {role} is {shown(value)}, which {problem}.") from None
