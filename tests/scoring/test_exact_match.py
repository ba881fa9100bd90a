import datetime
import enum
from dataclasses import dataclass
from decimal import Decimal
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from pydantic import BaseModel

from pytest_supportbot_evals.core.errors import ScoreError
from pytest_supportbot_evals.scoring.exact_match import exact_match


class Category(enum.Enum):
    BILLING = "billing"


class Model(BaseModel):
    category: Category = Category.BILLING
    severity: int = 3


@dataclass
class Data:
    category: str = "billing"


class Pair(NamedTuple):
    category: str = "billing"


class Opaque:
    pass


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (" billing\n", "billing"),
        ("cafe\u0301", "café"),
        (3, "3"),
        ("3", 3),
        (3.0, 3),
        (2.5, "2.50"),
        (Decimal("19.90"), 19.9),
        (True, "true"),
        (False, "FALSE"),
        (Category.BILLING, "billing"),
        (datetime.date(2024, 2, 1), "2024-02-01"),
        (("a", 1), ["a", "1"]),
        ({"b", "a"}, ["b", "a"]),
        ({"a": {"b": 1, "c": 2}, "d": 3}, {"a": {"b": 1}}),
        ({"a": None}, {"a": None}),
        ({}, {}),
        (Model(), Model()),
        *((value, {"category": "billing"}) for value in (Model(), Data(), Pair())),
        (SimpleNamespace(category="billing"), {"category": "billing"}),
    ],
)
def test_equal(actual, expected):
    score = exact_match(actual, expected)
    assert score
    assert score.reason == ""


@pytest.mark.parametrize(
    ("actual", "expected", "reason"),
    [
        ("billing", "churn_risk", "churn_risk read as billing"),
        ("Billing", "billing", "billing read as Billing"),
        ({"category": "billing"}, {"category": "sales"}, "category: sales read as billing"),
        ({"severity": 5}, {"severity": "3"}, "severity over-rated"),
        ({"a": {"severity": 1}}, {"a": {"severity": 3}}, "a.severity under-rated"),
        ({"order_id": 9999}, {"order_id": 4471}, "wrong order_id"),
        ({}, {"a": None}, "a missing"),
        (None, {"a": 1}, "value is not an object"),
        ({"a": 1}, {}, "wrong value"),
        (None, "billing", "billing read as null"),
        (True, 1, "1 read as true"),
        (1, "true", "true read as 1"),
        ("true", 1, "1 read as true"),
        ([True], [1], "wrong value"),
        ({"a": 0}, {"a": False}, "a: false read as 0"),
        (7, "007", "007 read as 7"),
        (["a", "b"], ["b", "a"], "wrong value"),
        (["a", "b"], ["a"], "wrong value"),
        (float("nan"), 1, "1 read as something else"),
        (Opaque(), Opaque(), "wrong value"),
        ("I think that this is about billing", "billing", "billing read as something else"),
        ("ann@example.com", "bob@example.com", "wrong text"),
    ],
)
def test_a_miss_names_itself(actual, expected, reason):
    score = exact_match(actual, expected)
    assert not score
    assert score.reason == reason


def test_every_differing_field_is_kept():
    expected = {"category": "sales", "severity": 2}
    score = exact_match(Model(), expected)
    assert (score.reason, score.also) == (
        "category: sales read as billing",
        ["severity over-rated"],
    )
    assert "severity: expected 2, got 3" in score.detail
    assert score.evidence["labels"] == {"category": ["sales", "billing"], "severity": ["2", "3"]}
    assert (score.output, score.expected) == (Model(), expected)


def test_free_text_stays_out_of_the_labels():
    score = exact_match({"a": "Well, maybe sales", "b": "x"}, {"a": "sales", "b": "Dear Ann, hi"})
    assert score.evidence["labels"] == {"a": ["sales", "(other)"]}


def test_long_texts_show_where_they_differ():
    detail = exact_match("x" * 5000 + "left", "x" * 5000 + "right").detail
    assert "left" in detail
    assert "right" in detail
    assert len(detail) < 200


def test_a_suite_names_its_own_clusters():
    def cluster(actual, expected):
        return "inflated" if actual > expected else None

    assert exact_match(5, 3, reason=cluster).reason == "inflated"
    assert exact_match(1, 3, reason=cluster).reason == "value under-rated"
    assert exact_match(1, 3, reason="off").reason == "off"
    assert exact_match(3, 3, reason="off").reason == ""


@pytest.mark.parametrize("nothing", [None, float("nan")])
def test_a_row_with_no_expected_value_cannot_pass(nothing):
    with pytest.raises(ScoreError, match="nothing to compare with"):
        exact_match(nothing, nothing)


def test_long_whole_decimals_are_not_rounded():
    assert not exact_match(Decimal("12345678901234567891"), Decimal("12345678901234567892"))
