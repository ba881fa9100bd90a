"""Two runs on the same rows. A change is a row's passes after, less its passes before."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from math import comb, erfc, exp, fsum, gcd, lgamma, log, sqrt
from statistics import NormalDist

from .rates import Z, clipped

MAX_EXACT_STEPS = 2_000_000
POWER = 0.8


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
def smallest_detectable_change(rows: int, noise: float = 0.0, alpha: float = 0.05) -> float | None:
    """The true drop that the one-sided sign test finds four times in five; None if there is none.

    `noise` is the share of rows that flip each way by chance. For a two-sided test, halve `alpha`.
    """
    largest = 1 - 2 * noise
    if rows < 1 or largest <= 0:
        return None
    power = _approximate_power if rows * noise > 50 else _power
    low, high = 0.0, min(largest, 4 / rows)
    while power(rows, high, noise, alpha) < POWER:
        if high == largest:
            return None
        low, high = high, min(largest, 2 * high)
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if power(rows, middle, noise, alpha) < POWER else (low, middle)
    return high


def _power(rows: int, drop: float, noise: float, alpha: float) -> float:
    flips = drop + 2 * noise
    reach = 6 * sqrt(rows * flips) + 6
    likely = range(max(0, int(rows * flips - reach)), min(rows, int(rows * flips + reach)) + 1)
    return fsum(
        _binomial(changed, rows, flips)
        * fsum(_binomial(n, changed, noise / flips) for n in range(_most_fixed(changed, alpha) + 1))
        for changed in likely
    )


def _approximate_power(rows: int, drop: float, noise: float, alpha: float) -> float:
    flips, normal = drop + 2 * noise, NormalDist()
    needed = normal.inv_cdf(1 - alpha) * sqrt(rows * flips) + 1
    return normal.cdf((rows * drop - needed) / sqrt(rows * (flips - drop**2)))


@cache
def _most_fixed(changed: int, alpha: float) -> int:
    """With more fixed rows than this among the changed ones, the test does not reject."""
    fixed, tail = -1, 0.0
    while (tail := tail + _binomial(fixed + 1, changed, 0.5)) <= alpha:
        fixed += 1
    return fixed


def _binomial(hits: int, tries: int, chance: float) -> float:
    if tries <= 60 or not 0 < chance < 1:  # exact, so that a p of 1/32 is not a hair off
        weight = chance**hits * (1 - chance) ** (tries - hits)
        return comb(tries, hits) * weight if weight else 0.0
    ways = lgamma(tries + 1) - lgamma(hits + 1) - lgamma(tries - hits + 1)
    return exp(ways + hits * log(chance) + (tries - hits) * log(1 - chance))
