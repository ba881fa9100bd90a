import json

import pytest

from pytest_supportbot_evals import (
    Line,
    Panel,
    RateCell,
    Score,
    contains,
    exact_match,
    excludes,
    matches,
    one_of,
    probability,
    retrieved,
    trajectory,
    valid_json,
    within,
)
from pytest_supportbot_evals.core.plain import plain
from pytest_supportbot_evals.scoring.reporting import score_panels, suite_panels
from tests.support.records import case, record


def as_recorded(score):
    return json.loads(json.dumps({"passed": score.is_pass, **plain(score.evidence)}))


@pytest.mark.parametrize(
    ("score", "lines"),
    [
        (exact_match({"a": True, "b": {"c": 1, "d": 2}}, {"a": "TRUE", "b": {"c": 1}}), []),
        (
            exact_match(
                {"a": True, "b": {"c": 2}}, {"a": "TRUE", "b": {"c": 1, "d": one_of([1, 2])}}
            ),
            [(["b.c", "1", "2"], "bad"), (["b.d", "1 or 2", "(missing)"], "bad")],
        ),
        (within(0.5811197051938896, 2, 0.5), [(["2 ± 0.5", "0.5811197052"], "bad")]),
        (within("2.5", 2, 0.5), [(["2 ± 0.5", "2.5"], "good")]),
        (
            probability(0.25, True),
            [(["false", RateCell(0.75)], None), (["true", RateCell(0.25)], "good")],
        ),
        (contains("a", ["a", "b"]), [(["a", "found"], "good"), (["b", "missing"], "bad")]),
        (excludes("a", ["a", "b"]), [(["a", "found"], "bad")]),
        (matches("in 30 days", r"\d+"), [([r"\d+", "30"], "good")]),
        (
            valid_json("[1]", {"items": {"type": "string"}}),
            [(["$[0]", "1 is not of type 'string'"], "bad")],
        ),
        (
            retrieved(["a", "a", "b"], {"a": 2, "b": 1, "c": 3}, k=2),
            [
                (["1", "a", "2"], "good"),
                (["2", "a", "repeat"], None),
                (["not retrieved", "c", "3"], "bad"),
                (["3", "b", "1"], "bad"),
            ],
        ),
        (
            trajectory([{"name": "a", "arguments": {"n": 1}}], ["a", "b"]),
            [(["1", "a", 'a {"n": 1}', "match"], "good"), (["2", "b", "–", "missing"], "bad")],
        ),
        (
            Score(True, panel=Panel("Own", lines=[["a", 1], Line(["b", RateCell(0.5)], "bad")])),
            [(["a", "1"], None), (["b", RateCell(0.5)], "bad")],
        ),
    ],
    ids=lambda _: "",
)
def test_a_panel_is_made_from_the_run_record(score, lines):
    assert [line for panel in score_panels(as_recorded(score)) for line in panel.lines] == lines


def test_a_suite_shows_the_summaries_that_it_has_evidence_for():
    scores = [probability(0.75, True, name="refund"), probability(0.75, False, name="refund")]
    rows = [case(str(n), scores=[as_recorded(score)]) for n, score in enumerate(scores)]
    confusion, brier = suite_panels(record(rows)["suites"][0])
    assert [line.cells for line in confusion.lines] == [["false", "0", "1"], ["true", "0", "1"]]
    assert brier.brief == ["Brier refund: 0.312 (base rate 0.250)"]
    assert suite_panels(record([case("a")])["suites"][0]) == []
