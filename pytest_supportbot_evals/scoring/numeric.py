"""`within` and `probability`: scorers for numbers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..core.errors import ScoreError
from ..core.record import OTHER_LABEL, Evidence
from ..datasets.numbers import read_number
from .equality import equal, is_number, shown, simplified
from .labels import Reason, label, own_reason
from .score import Score

YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "1"), "true"),
    **dict.fromkeys(("false", "no", "0"), "false"),
}
MAX_TOTAL_PROBABILITY = 1.05  # providers round each option


def within(
    actual: Any, expected: Any, tolerance: float, *, name: str = "value", reason: Reason = None
) -> Score:
    """Passes if `actual` is no further than `tolerance` from `expected`, the ends included."""
    target, margin = _given_number(expected, "expected"), _given_number(tolerance, "tolerance")
    if margin < 0:
        raise ScoreError(f"within: tolerance is {margin}. It must be 0 or more.")
    number = None
    with suppress(ValueError):
        number = _number(actual)
    if number is None:
        miss = f"{name}: not answered" if actual is None else f"{name}: not a number"
    elif (gap := abs(number - target)) <= margin or math.isclose(gap, margin):  # as 1.1 - 1 is
        return Score(True, output=actual, expected=expected)
    else:
        direction = "over" if number > target else "under"
        miss = own_reason(reason, number, target) or f"{name} {direction}-rated"
    detail = f"{name}: expected {target:.15g} ± {margin:.15g}, got {shown(actual)}"
    return Score(False, miss, detail, output=actual, expected=expected)


def probability(
    actual: Any, expected: Any, *, threshold: float | None = None, name: str = "answer"
) -> Score:
    """Grades P(true) against a yes-or-no label, or {option: probability} against the right option.

    P(true) means yes from `threshold` up, by default 0.5. The right option must be the likeliest
    on its own, and reach `threshold` if one is given. None is "not answered", and never a no.
    """
    truth = label(simplified(expected)) or str(simplified(expected))
    if expected is None or simplified(expected) == "":
        raise ScoreError(f"probability({name!r}) has no expected answer to compare with.")
    if threshold is not None:
        threshold = _chance(threshold, "threshold")
    chances: dict[str, float] = {}
    if actual is None or (isinstance(actual, Mapping) and not actual):
        miss = f"{name}: not answered"
    elif isinstance(actual, Mapping):
        chances = {
            truth if equal(option, expected) else str(simplified(option)): _chance(chance, name)
            for option, chance in actual.items()
        }
        answer, miss = _choice(chances, truth, threshold or 0.0, name)
    else:
        if truth.lower() not in YES_OR_NO:
            raise ScoreError(
                f"probability({name!r}): the label {shown(expected)} is neither yes nor no. Use "
                "true or false, or give a mapping of each option to its probability."
            )
        truth, chances = YES_OR_NO[truth.lower()], {"true": _chance(actual, name)}
        answer = "true" if chances["true"] >= (0.5 if threshold is None else threshold) else "false"
        miss = "" if answer == truth else f"{name}: {truth} read as {answer}"
    evidence: Evidence = {"forecast": {"name": name, "probabilities": chances, "truth": truth}}
    if chances:
        evidence["labels"] = {name: [truth, answer]}
    detail = f"{name}: expected {truth}, got {shown(chances or None)}" if miss else None
    return Score(not miss, miss, detail, output=actual, expected=expected, evidence=evidence)


def _choice(chances: dict[str, float], truth: str, floor: float, name: str) -> tuple[str, str]:
    """The likeliest option, and why it is a miss if it is one."""
    if (total := sum(chances.values())) > MAX_TOTAL_PROBABILITY:
        raise ScoreError(f"probability({name!r}): the options add up to {total:g}, more than 1.")
    answer = max(chances, key=lambda option: (chances[option], option != truth))
    if chances[answer] == chances.get(truth) and answer != truth:
        return answer, f"{name}: {truth} tied with {label(answer) or OTHER_LABEL}"
    if answer != truth:
        return answer, f"{name}: {truth} read as {label(answer) or OTHER_LABEL}"
    return answer, "" if chances[truth] >= floor and total else f"{name}: not confident enough"


def _number(value: Any) -> float:
    value = simplified(value)
    if isinstance(value, str):
        return read_number(value)
    if not is_number(value) or not abs(value) < 1e308:
        raise ValueError("is not a number")
    return float(value)


def _given_number(value: Any, role: str) -> float:
    try:
        return _number(value)
    except ValueError as problem:
        raise ScoreError(f"within: {role} is {shown(value)}, which {problem}.") from None


def _chance(value: Any, name: str) -> float:
    with suppress(ValueError):
        if 0 <= (chance := _number(value)) <= 1 + 1e-9:
            return min(chance, 1.0)
    raise ScoreError(f"probability: {name} is {shown(value)}. It must be a number from 0 to 1.")
