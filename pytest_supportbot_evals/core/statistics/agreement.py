"""A judge's verdicts against labels. Positive is pass."""

from __future__ import annotations

from math import sqrt
from typing import NamedTuple

from .rates import Z, clipped


class ConfusionCounts(NamedTuple):
    tp: float
    fn: float
    fp: float
    tn: float


class Correction(NamedTuple):
    rate: float | None = None
    interval: list[float] | None = None
    declined: str | None = None


def kappa(table: ConfusionCounts) -> float | None:
    """Cohen's. Undefined when labels and verdicts are all of one class."""
    tp, fn, fp, tn = table
    chance_disagreement = (tp + fn) * (fn + tn) + (tp + fp) * (fp + tn)
    return 2 * (tp * tn - fn * fp) / chance_disagreement if chance_disagreement else None


def kappa_interval(table: ConfusionCounts) -> list[float] | None:
    """The delta method on a table with half a row added to each cell.

    Without that, perfect agreement on ten rows would claim [1, 1].
    """
    smoothed = ConfusionCounts(*(count + 0.5 for count in table))
    estimate, centre = kappa(table), kappa(smoothed)
    if estimate is None or centre is None:
        return None
    tp, fn, fp, tn = smoothed
    scale = (tp + fn) * (fn + tn) + (tp + fp) * (fp + tn)
    slopes = (
        2 * tn - centre * (fn + fp + 2 * tn),
        -2 * fp - centre * (tp + tn + 2 * fn),
        -2 * fn - centre * (tp + tn + 2 * fp),
        2 * tp - centre * (fn + fp + 2 * tp),
    )
    spread = sqrt(sum(n * slope**2 for n, slope in zip(smoothed, slopes, strict=True))) / scale
    low, high = clipped(centre, Z * spread, -1.0)
    return [min(low, estimate), max(high, estimate)]


def corrected_rate(passed: float, judged: float, table: ConfusionCounts) -> Correction:
    """Rogan-Gladen: the rate that the labellers would have given, from the judge's own."""
    tp, fn, fp, tn = table
    if not tp + fn or not tn + fp:
        absent = "fail" if tp + fn else "pass"
        return Correction(declined=f"the calibration has no rows labelled {absent}")
    tpr, tnr = tp / (tp + fn), tn / (tn + fp)
    s, u = (tp + 1) / (tp + fn + 2), (tn + 1) / (tn + fp + 2)  # the same two, smoothed
    if tpr + tnr <= 1 + 1e-12 or s + u <= 1 + 1e-12:
        return Correction(declined="the judge did no better than chance in calibration")
    size = judged + Z**2
    p = (passed + Z**2 / 2) / size
    s_variance, u_variance = s * (1 - s) / (tp + fn + 2), u * (1 - u) / (tn + fp + 2)
    t = (p + u - 1) / (s + u - 1)
    centre = t + 2 * Z**2 * (t * s_variance - (1 - t) * u_variance)
    spread = sqrt(p * (1 - p) / size + t**2 * s_variance + (1 - t) ** 2 * u_variance)
    low, high = clipped(centre, Z * spread / (s + u - 1))
    if low == high:
        return Correction(declined="the judged rate is outside what the calibration can explain")
    rate = min(1.0, max(0.0, (passed / judged + tnr - 1) / (tpr + tnr - 1)))
    return Correction(rate, [min(low, rate), max(high, rate)])
