"""Pure statistics. Intervals are 95%, and what is undefined is None, never 0 or NaN."""

from .agreement import ConfusionCounts, Correction, corrected_rate, kappa, kappa_interval
from .paired import (
    SIGNIFICANCE,
    paired_difference,
    paired_p_value,
    smallest_detectable_change,
    two_sided_p_value,
)
from .rates import pass_at_k, pass_hat_k, rate_interval, share, wilson
from .values import base_rate_brier, brier, pareto_front, percentile

__all__ = [
    "SIGNIFICANCE",
    "ConfusionCounts",
    "Correction",
    "base_rate_brier",
    "brier",
    "corrected_rate",
    "kappa",
    "kappa_interval",
    "paired_difference",
    "paired_p_value",
    "pareto_front",
    "pass_at_k",
    "pass_hat_k",
    "percentile",
    "rate_interval",
    "share",
    "smallest_detectable_change",
    "two_sided_p_value",
    "wilson",
]
