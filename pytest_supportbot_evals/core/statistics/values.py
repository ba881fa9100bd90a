"""Percentiles, the Brier score and the Pareto front."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import fsum
from statistics import quantiles
from typing import TypeVar

Key = TypeVar("Key")


def percentile(values: Iterable[float], fraction: float) -> float | None:
    """By linear interpolation, as NumPy does. `fraction` is 0.9 for p90."""
    ordered = sorted(values)
    if len(ordered) < 2:
        return ordered[0] if ordered else None
    cut, parts = Fraction(fraction).limit_denominator(10_000).as_integer_ratio()
    return [ordered[0], *quantiles(ordered, n=parts, method="inclusive"), ordered[-1]][cut]


def brier(forecasts: Sequence[tuple[Mapping[str, float], str]]) -> float:
    """Of (probabilities, right option) pairs, summed over the options: 0 to 2.

    The usual figure for yes or no counts one option only, and is half of this.
    """
    return fsum(
        (1 - chances.get(truth, 0.0)) ** 2
        + fsum(chance**2 for option, chance in chances.items() if option != truth)
        for chances, truth in forecasts
    ) / len(forecasts)


def base_rate_brier(truths: Sequence[str]) -> float:
    """The `brier` of always giving each option its share of these rows."""
    return 1 - fsum((count / len(truths)) ** 2 for count in Counter(truths).values())


def pareto_front(points: Mapping[Key, tuple[float | None, float | None]]) -> list[Key]:
    """The keys, cheapest first, whose (cost, rate) nothing beats. Unknowns are left out."""
    known = {
        key: (cost, rate)
        for key, (cost, rate) in points.items()
        if cost is not None and rate is not None
    }
    front: list[Key] = []
    for key in sorted(known, key=lambda key: (known[key][0], -known[key][1])):
        if not front or known[key][1] > known[front[-1]][1] or known[key] == known[front[-1]]:
            front.append(key)
    return front
