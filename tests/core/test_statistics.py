"""Reference values come from SciPy, statsmodels, scikit-learn and NumPy, or from the formula."""

import random
from itertools import product
from math import comb

import pytest

from pytest_supportbot_evals.core import statistics as stats
from pytest_supportbot_evals.core.statistics import ConfusionCounts


def close(value, tolerance=1e-6):
    return pytest.approx(value, abs=tolerance)


def test_wilson():
    assert stats.wilson(20, 20) == [close(0.838875), 1]
    assert stats.wilson(45, 50) == close([0.786398, 0.956524])
    assert stats.wilson(0, 10) == [0, close(0.277533)]
    assert stats.wilson(34, 34)[0] < 0.9 <= stats.wilson(35, 35)[0]
    assert stats.wilson(0, 0) is None


def test_repeats_count_as_one_row():
    assert stats.rate_interval(37, 50, rows=10) == close([0.432905, 0.913879])


@pytest.mark.parametrize(
    ("broken", "fixed", "one_sided", "two_sided"),
    [
        (5, 0, 0.03125, 0.0625),
        (2, 0, 0.25, 0.5),
        (8, 3, 0.11328125, 0.2265625),
        (3, 3, 0.65625, 1),
        (0, 5, 1, 0.0625),
        (0, 0, 1, 1),
    ],
)
def test_sign_test(broken, fixed, one_sided, two_sided):
    changes = [-1] * broken + [1] * fixed + [0] * 7
    assert stats.paired_p_value(changes) == one_sided
    assert stats.two_sided_p_value(changes) == two_sided


def test_sign_test_on_many_rows():
    exact = sum(comb(2000, fixed) for fixed in range(901)) / 2**2000
    assert stats.paired_p_value([-1] * 1100 + [1] * 900) == pytest.approx(exact, rel=1e-9)
    assert stats.paired_p_value([-1] * 125_500 + [1] * 124_500) == close(0.02286, 1e-4)
    assert stats.paired_p_value([-1] * 250_000) == 0


def test_sign_flips_with_repeats():
    assert stats.paired_p_value([0, 0, -1, -2, -2, -3, 0, -2, 1, 0]) == 0.046875
    for seed in range(50):
        changes = random.Random(seed).choices(range(-3, 4), k=8)
        sums = [sum(flipped) for flipped in product(*((c, -c) for c in changes))]
        assert stats.paired_p_value(changes) == sum(s <= sum(changes) for s in sums) / len(sums)


def test_the_normal_curve_takes_over_smoothly(monkeypatch):
    changes = [-1, 1, -2, 2, -3, 3] * 100 + [-2] * 40
    exact = stats.paired_p_value(changes)
    monkeypatch.setattr(stats.paired, "MAX_EXACT_STEPS", 0)
    assert stats.paired_p_value(changes) == close(exact, 1e-4)


@pytest.mark.parametrize(
    ("counts", "estimate", "interval"),
    [
        ((8, 3, 50), -0.1, [-0.229516, 0.037209]),
        ((5, 0, 50), -0.1, [-0.192391, 0.000083]),
        ((0, 0, 20), 0, [-0.125991, 0.125991]),
        ((5, 0, 12), -5 / 12, [-0.676824, -0.037461]),
    ],
)
def test_paired_difference(counts, estimate, interval):
    assert stats.paired_difference(*counts) == (close(estimate), close(interval))


@pytest.mark.parametrize(
    ("tries", "passes", "k", "some", "every"),
    [(5, 3, 1, 0.6, 0.6), (5, 3, 2, 0.9, 0.3), (10, 7, 3, 0.991667, 0.291667), (5, 0, 2, 0, 0)],
)
def test_pass_at_k_and_pass_hat_k(tries, passes, k, some, every):
    assert stats.pass_at_k([(passes, tries)])[k - 1] == close(some)
    assert stats.pass_hat_k([(passes, tries)])[k - 1] == close(every)


def test_k_stops_at_the_fewest_tries():
    assert stats.pass_hat_k([(3, 3), (1, 2)]) == [0.75, 0.5]
    assert stats.pass_hat_k([]) == stats.pass_at_k([]) == []


@pytest.mark.parametrize(
    ("table", "kappa"),
    [((45, 5, 10, 40), 0.7), ((6, 1, 1, 4), 0.657143), ((18, 0, 2, 0), 0), ((8, 2, 0, 0), 0)],
)
def test_kappa(table, kappa):
    assert stats.kappa(ConfusionCounts(*table)) == close(kappa)


def test_kappa_of_one_class_is_undefined():
    assert stats.kappa(ConfusionCounts(10, 0, 0, 0)) is None
    assert stats.kappa_interval(ConfusionCounts(10, 0, 0, 0)) is None


def test_the_kappa_interval_holds_the_truth_about_95_times_in_100():
    chance, shares, held = random.Random(0), (45, 5, 10, 40), 0
    for _ in range(2000):
        cells = chance.choices(range(4), shares, k=40)
        low, high = stats.kappa_interval(ConfusionCounts(*map(cells.count, range(4))))
        held += low <= 0.7 <= high
    assert 0.93 < held / 2000 < 0.99
    assert stats.kappa_interval(ConfusionCounts(5, 0, 0, 5))[0] < 0.6


@pytest.mark.parametrize(
    ("judged", "table", "rate", "interval"),
    [
        ((80, 100), (45, 5, 10, 40), 0.857143, [0.704761, 1]),
        ((400, 1000), (180, 20, 60, 140), 0.166667, [0.056351, 0.262733]),
        ((40, 50), (6, 1, 1, 4), 0.913043, [0.552750, 1]),
    ],
)
def test_corrected_rate(judged, table, rate, interval):
    assert stats.corrected_rate(*judged, ConfusionCounts(*table)) == (
        close(rate),
        close(interval),
        None,
    )


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ((8, 2, 0, 0), "no rows labelled fail"),
        ((18, 0, 2, 0), "no better than chance"),
        ((45, 5, 10, 40), "outside what the calibration can explain"),
    ],
)
def test_a_correction_is_declined(table, why):
    rate, interval, declined = stats.corrected_rate(100, 100, ConfusionCounts(*table))
    assert (rate, interval) == (None, None)
    assert why in declined


def test_brier_for_a_choice():
    chances = [(0.7, 0.2, 0.1), (0.1, 0.8, 0.1), (0.5, 0.3, 0.2)]
    forecasts = [(dict(zip("abc", row, strict=True)), "abc"[n]) for n, row in enumerate(chances)]
    assert stats.brier(forecasts) == close(0.393333)


@pytest.mark.parametrize(
    ("rows", "drop"),
    [(12, 0.4968), (20, 0.3133), (50, 0.1308), (100, 0.0663), (200, 0.0334), (500, 0.0134)],
)
def test_smallest_detectable_change(rows, drop):
    assert stats.smallest_detectable_change(rows) == close(drop, 1e-4)


def test_smallest_detectable_change_at_the_extremes():
    assert stats.smallest_detectable_change(4) is None
    assert stats.smallest_detectable_change(250_000) == pytest.approx(6.72 / 250_000, rel=0.01)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([120, 80, 200, 95, 1500], [120, 980, 1240]),
        (range(1, 11), [5.5, 9.1, 9.55]),
        ([7], [7] * 3),
    ],
)
def test_percentiles(values, expected):
    assert [stats.percentile(values, fraction) for fraction in (0.5, 0.9, 0.95)] == close(expected)


def test_pareto_front():
    costs, rates = [1, 2, 3, 27, 2, 1, 30, None], [0.7, 0.85, 0.8, 0.95, 0.85, 0.6, 0.95, 1]
    points = dict(zip("ABCDEFGH", zip(costs, rates, strict=True), strict=True))
    assert stats.pareto_front(points) == list("ABED")
