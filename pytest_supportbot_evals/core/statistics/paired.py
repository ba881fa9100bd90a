"""Two runs on the same rows. A change is a row's passes after, less its passes before."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from math import ceil, comb, erfc, exp, fsum, gcd, lgamma, log, log2, sqrt

from .rates import Z, clipped

MAX_EXACT_STEPS = 2_000_000
POWER = 0.8
SIGNIFICANCE = 0.05


def paired_p_value(changes: Sequence[int]) -> float:
    """One-sided, "is it worse?": the share of all sign flips whose sum is at most the one seen.

    With one repeat this is the sign test, and always exact. With repeats it is exact up to about
    1,500 changed rows, and beyond that the normal curve stands in.
    """
    sizes = Counter(abs(change) for change in changes if change)
    gained = sum(change for change in changes if change > 0)
    chances = {0: 1.0}  # of each total of the changes that come out as gains
    for size, count in sorted(sizes.items()):
        if len(chances) * count > MAX_EXACT_STEPS:
            spread = sqrt(sum(change**2 for change in changes))
            return erfc(-(sum(changes) + gcd(*sizes)) / spread / sqrt(2)) / 2
        grown: defaultdict[int, float] = defaultdict(float)
        for gains in range(min(count, gained // size) + 1):
            weight = _binomial(gains, count, 0.5)
            for total, chance in chances.items():
                if total + gains * size <= gained:
                    grown[total + gains * size] += chance * weight
        chances = grown
    return min(1.0, fsum(chances.values()))


def two_sided_p_value(changes: Sequence[int]) -> float:
    direction = -1 if sum(changes) > 0 else 1
    return min(1.0, 2 * paired_p_value([direction * change for change in changes]))


def paired_difference(broken: float, fixed: float, rows: int) -> tuple[float, list[float]]:
    """The change in pass rate, and its Bonett-Price interval. `rows` is at least 1."""
    up, down = (fixed + 1) / (rows + 2), (broken + 1) / (rows + 2)
    margin = Z * sqrt((up + down - (up - down) ** 2) / (rows + 2))
    return (fixed - broken) / rows, clipped(up - down, margin, -1.0)


@cache
def smallest_detectable_change(rows: int, alpha: float = SIGNIFICANCE) -> float | None:
    """The true drop that the one-sided sign test finds four times in five; None if there is none.

    No row is taken to flip by chance. For a two-sided test, halve `alpha`.
    """
    needed = ceil(-log2(alpha))  # broken rows, with none fixed
    if rows < needed:
        return None
    low, high = 0.0, 1.0
    for _ in range(40):
        drop = (low + high) / 2
        power = 1 - fsum(_binomial(broken, rows, drop) for broken in range(needed))
        low, high = (drop, high) if power < POWER else (low, drop)
    return high


def _binomial(hits: int, tries: int, chance: float) -> float:
    if tries <= 60 or not 0 < chance < 1:  # exact, so that a p of 1/32 is not a hair off
        weight = chance**hits * (1 - chance) ** (tries - hits)
        return comb(tries, hits) * weight if weight else 0.0
    ways = lgamma(tries + 1) - lgamma(hits + 1) - lgamma(tries - hits + 1)
    return exp(ways + hits * log(chance) + (tries - hits) * log(1 - chance))
