import pytest

from pytest_supportbot_evals.core.errors import ScoreError
from pytest_supportbot_evals.scoring.numeric import within
from pytest_supportbot_evals.scoring.probability import probability

NAN = float("nan")


@pytest.mark.parametrize(
    ("actual", "expected", "reason"),
    [
        (1.1, 1, ""),
        ("12.4", "12,5", ""),
        (1.11, 1, "urgency over-rated"),
        (0.8, "1", "urgency under-rated"),
        (None, 0, "urgency: not answered"),
        (NAN, 1, "urgency: not a number"),
        (True, 1, "urgency: not a number"),
        ("high", 1, "urgency: not a number"),
    ],
)
def test_within(actual, expected, reason):
    score = within(actual, expected, 0.1, name="urgency")
    assert (score.passed, score.reason) == (not reason, reason)


def test_within_takes_a_reason():
    assert (
        within(5, 1, 0, reason=lambda actual, expected: f"{actual - expected:g} off").reason
        == "4 off"
    )


@pytest.mark.parametrize(("expected", "tolerance"), [(None, 1), ("1,234", 1), (1, -1), (1, NAN)])
def test_within_refuses_what_it_cannot_grade(expected, tolerance):
    with pytest.raises(ScoreError):
        within(1, expected, tolerance)


@pytest.mark.parametrize(
    ("actual", "expected", "threshold", "reason"),
    [
        (0.5, True, None, ""),
        (0.2, "No", None, ""),
        (0.2, "FALSE", None, ""),
        (0.7, "true", 0.8, "x: true read as false"),
        (0.9, 0, None, "x: false read as true"),
        (None, False, None, "x: not answered"),
        ({}, "a", None, "x: not answered"),
        ({"a": 0.4, "b": 0.3, "c": 0.3}, "a", None, ""),
        ({0: 0.1, 1: 0.9}, "1", None, ""),
        ({"a": 0.6, "b": 0.4}, "a", 0.8, "x: not confident enough"),
        ({"a": 0.3, "b": 0.7}, "a", None, "x: a read as b"),
        ({"a": 0.5, "b": 0.5}, "a", None, "x: a tied with b"),
        ({"b": 1.0}, "a", None, "x: a read as b"),
    ],
)
def test_probability(actual, expected, threshold, reason):
    score = probability(actual, expected, threshold=threshold, name="x")
    assert (score.passed, score.reason) == (not reason, reason)


def test_probability_leaves_its_forecast():
    assert probability(0.3, "yes", name="refund").evidence == {
        "forecast": {"name": "refund", "probabilities": {"true": 0.3}, "truth": "true"},
        "labels": {"refund": ["true", "false"]},
    }


@pytest.mark.parametrize(
    ("actual", "expected"),
    [(7, True), (NAN, False), (True, True), (0.5, "maybe"), (0.5, None), ({"a": 1, "b": 1}, "a")],
)
def test_probability_refuses_what_it_cannot_grade(actual, expected):
    with pytest.raises(ScoreError):
        probability(actual, expected)
