"""Pass rates and their uncertainty."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from math import comb, fsum, sqrt

Z = 1.959963984540054


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def clipped(centre: float, margin: float, lowest: float = 0.0) -> list[float]:
    return [min(1.0, max(lowest, bound)) for bound in (centre - margin, centre + margin)]


def wilson(passed: float, total: float) -> list[float] | None:
    if not total:
        return None
    rate, shrink = passed / total, 1 + Z**2 / total
    margin = Z * sqrt(rate * (1 - rate) / total + Z**2 / (4 * total**2))
    low, high = clipped((rate + Z**2 / (2 * total)) / shrink, margin / shrink)
    return [low if rate > 0 else 0.0, high if rate < 1 else 1.0]  # exact ends, despite rounding


def rate_interval(passed: int, cases: int, rows: int) -> list[float] | None:
    """Repeats of a row are not fresh evidence, so the sample's size is the number of rows."""
    return wilson(passed * rows / cases, rows) if cases else None


def pass_hat_k(rows: Iterable[tuple[int, int]]) -> list[float]:
    """The chance that k tries all pass, for k from 1. A row is (passes, tries)."""
    alike = Counter(rows)
    return [
        fsum(count * (comb(passes, k) / comb(tries, k)) for (passes, tries), count in alike.items())
        / alike.total()
        for k in range(1, min((tries for _, tries in alike), default=0) + 1)
    ]


def pass_at_k(rows: Iterable[tuple[int, int]]) -> list[float]:
    """The chance that at least one of k tries passes."""
    rows = list(rows)
    all_fail = pass_hat_k((tries - passes, tries) for passes, tries in rows)
    return pass_hat_k(rows)[:1] + [1 - chance for chance in all_fail[1:]]
