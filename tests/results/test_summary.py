import json

import pytest
from pydantic import TypeAdapter

from pytest_supportbot_evals.core.record import SuiteResult
from pytest_supportbot_evals.core.statistics import wilson
from pytest_supportbot_evals.core.usage import add_usage
from pytest_supportbot_evals.scoring.exact_match import exact_match
from pytest_supportbot_evals.scoring.probability import probability
from tests.support import records

NO_CALLS = add_usage([])
PRICED = {**NO_CALLS, "calls": 1, "cost": 0.5, "cost_sources": ["table"], "input_tokens": 10}
UNPRICED = {**NO_CALLS, "calls": 1, "cost": None, "unpriced_calls": 1}


def case(row, outcome="pass", *evidence, test="t", **fields):
    scores = [{"passed": outcome == "pass", **found} for found in evidence]
    unknown = dict.fromkeys(("model", "latency"))
    return records.case(
        str(row), outcome, test, test=test, scores=scores, **NO_CALLS | unknown | fields
    )


def suites(cases):
    results = records.record(cases)["suites"]
    TypeAdapter(list[SuiteResult]).validate_json(json.dumps(results, allow_nan=False), strict=True)
    return results


def test_errors_are_in_the_denominator_and_skips_outside():
    outcomes = ["pass"] * 80 + ["miss"] * 10 + ["error"] * 10 + ["skipped"] * 5
    [suite] = suites([case(n, outcome, reason=outcome) for n, outcome in enumerate(outcomes)])
    assert [suite[key] for key in ("cases", "passed", "errors", "skipped")] == [100, 80, 10, 5]
    assert (suite["pass_rate"], suite["interval"]) == (0.8, wilson(80, 100))
    assert (suite["reasons"], suite["error_reasons"]) == ({"miss": 10}, {"error": 10})


def test_a_suite_of_skipped_rows_has_no_rate():
    [suite] = suites([case(1, "skipped")])
    assert (suite["pass_rate"], suite["interval"], suite["pass_hat_k"]) == (None, None, [])


def test_groups_come_in_order_of_first_appearance():
    found = suites([case(1, model="b"), case(1, model="a"), case(2, model="b"), case(1, test="u")])
    assert [(s["model"], s["cases"]) for s in found] == [("b", 2), ("a", 1), (None, 1)]


def test_repeats():
    passes = [5, 5, 5, 5, 5, 5, 4, 3, 0, 0]
    [suite] = suites(
        [
            case(row, "pass" if repeat < count else "miss", repeat=repeat, tags=["all"])
            for row, count in enumerate(passes)
            for repeat in range(5)
        ]
    )
    assert (suite["rows"], suite["pass_rate"], suite["flaky"]) == (10, 0.74, ["6", "7"])
    assert suite["interval"] == pytest.approx([0.432905, 0.913879], abs=1e-6)
    assert suite["tags"]["all"]["interval"] == suite["interval"]
    assert (suite["pass_hat_k"][-1], suite["pass_at_k"][-1]) == pytest.approx((0.6, 0.8))


def test_an_error_is_neither_broken_nor_fixed_nor_flaky():
    [suite] = suites(
        [
            case("broken", "miss", baseline="pass"),
            case("fixed", "pass", baseline="miss"),
            case("new", "miss"),
            case("down", "error", baseline="pass"),
            case("half", "pass", baseline="miss"),
            case("half", "error", baseline="miss", repeat=1),
        ]
    )
    assert (suite["broken"], suite["fixed"], suite["flaky"]) == (["broken"], ["fixed"], [])


def test_an_unknown_cost_is_never_zero():
    assert NO_CALLS["cost"] == 0
    assert add_usage([UNPRICED, NO_CALLS])["cost"] is None
    assert add_usage([UNPRICED])["input_tokens"] is None
    partial = add_usage([PRICED, UNPRICED, PRICED])
    assert (partial["cost"], partial["unpriced_calls"], partial["input_tokens"]) == (1, 1, 20)


def test_cost_per_correct_needs_the_whole_cost():
    priced = [case(1, **PRICED), case(2, "miss", **PRICED)]
    assert suites(priced)[0]["cost_per_correct"] == 1
    assert suites([*priced, case(3, **UNPRICED)])[0]["cost_per_correct"] is None


@pytest.mark.parametrize(("summary", "value"), [("mean", 5.5), ("sum", 55), ("p90", 9.1)])
def test_metrics(summary, value):
    cases = [case(n, metrics={"steps": {"value": n, "summary": summary}}) for n in range(1, 11)]
    found = suites([*cases, case("down", "error")])[0]["metrics"]["steps"]
    assert (found["value"], found["count"]) == (pytest.approx(value), 10)


def confusion(pairs):
    scores = [exact_match(actual, expected) for expected, actual in pairs]
    [found] = suites([case(n, "pass", s.evidence) for n, s in enumerate(scores)])[0]["confusion"]
    return found


def test_a_confusion_matrix():
    found = confusion([(10, 10), (10, 2), (2, "2"), (2, "Hard to say, really")])
    assert found["labels"] == ["2", "10", "(other)"]
    assert found["counts"] == [[1, 0, 1], [1, 1, 0], [0, 0, 0]]
    assert (found["cases"], found["correct"]) == (4, 2)


def test_confusion_is_bounded():
    strays = confusion([("a", f"stray{n}") for n in range(500)])
    assert (len(strays["labels"]), strays["counts"][0][-1]) == (6, 496)
    many = confusion([(f"c{n}", "c0") for n in range(150)] + [("c9", "c0")])
    assert (many["classes"], many["counts"], len(many["mistakes"])) == (150, [], 20)
    assert many["mistakes"][0] == {"expected": "c9", "actual": "c0", "count": 2}


def test_brier_with_its_base_rate():
    chances = [0.9, 0.8, 0.7, 0.3, 0.2, 0.6, 0.95, 0.1, 1, 0.4, None]
    scores = map(probability, chances, [1, 1, 0, 0, 0, 1, 1, 0, 1, 1, 1])
    found = suites([case(n, "pass", s.evidence) for n, s in enumerate(scores)])[0]["brier"]
    assert found["answer"] == {
        "kind": "yes_no",
        "brier": pytest.approx(0.12025),
        "base_rate_brier": pytest.approx(0.24),
        "count": 10,
        "unanswered": 1,
    }


def judgement(votes, digest="d"):
    """`votes` has a letter for each juror: Pass, Fail or Error."""
    verdicts = {"P": "pass", "F": "fail", "E": None}
    jury = ["a", "b", "c"][: len(votes)]
    return {
        "jury": jury,
        "rubric": "Is it right?",
        "prompt_digest": digest,
        "verdict": verdicts[max("PF", key=votes.count)],
        "votes": [
            {"model": model, "verdict": verdicts[vote], "cost": 0.25}
            for model, vote in zip(jury, votes, strict=True)
        ],
    }


def labelled(row, label, votes, **fields):
    said = judgement(votes)
    agreement = {"label": label, "verdict": said["verdict"] == "pass", "judgement": said}
    return case(row, "pass", {"judgement": said}, {"agreement": agreement}, test="labels", **fields)


def calibration_cases(**fields):
    rows = [(True, "P")] * 45 + [(True, "F")] * 5 + [(False, "P")] * 10 + [(False, "F")] * 40
    return [labelled(n, *row, **fields) for n, row in enumerate(rows)]


def test_calibration_shows_its_errors():
    [suite] = suites([*calibration_cases(), case("down", "error", test="labels")])
    found = suite["calibration"]
    assert (found["tpr"], found["tnr"], found["kappa"]) == (0.9, 0.8, 0.7)
    assert (found["tpr_interval"], found["cost"]) == (wilson(45, 50), 25)
    assert found["disputed"] == [str(n) for n in range(45, 60)]
    assert (found["errors"], suite["judged"]) == (1, [])
    assert "1 of 101 cases have no verdict" in found["notes"][0]


def test_a_juror_with_no_price_leaves_the_jury_s_cost_unknown():
    row = labelled(1, True, "PPP")
    row["scores"][0]["judgement"]["votes"][1]["cost"] = None
    found = suites([row])[0]["calibration"]
    assert [stats["cost"] for stats in (found, *found["jurors"])] == [None, 0.25, None, 0.25]


def test_repeats_do_not_narrow_a_calibration():
    once = suites(calibration_cases())[0]["calibration"]
    twice = suites(calibration_cases() + calibration_cases(repeat=1))[0]["calibration"]
    for key in ("agreement_interval", "tpr_interval", "tnr_interval", "kappa_interval"):
        assert twice[key] == pytest.approx(once[key])


def test_bare_verdicts_of_one_class():
    [suite] = suites([case(1, "pass", {"agreement": {"label": True, "verdict": True}})])
    found = suite["calibration"]
    assert (found["tpr"], found["tnr"], found["kappa"], found["jurors"]) == (1, None, None, [])
    assert "No row is labelled fail" in found["notes"][0]


def test_each_juror_is_held_against_the_jury():
    rows = [(True, "PPF"), (True, "PEP"), (False, "FPP"), (False, "FFP")]
    found = suites([labelled(n, *row) for n, row in enumerate(rows)])[0]["calibration"]
    a, b, c = found["jurors"]
    assert [stats["agreement"] for stats in (found, a, b, c)] == [0.75, 1, 2 / 3, 0.25]
    assert [juror["jury_difference"]["difference"] for juror in (a, b, c)] == [-0.25, 0, 0.5]
    assert b["errors"] == 1
    assert "-25 points against a alone" in found["notes"][0]


def judged(digest="d"):
    return [case(n, "pass", {"judgement": judgement("PF"[n >= 80], digest)}) for n in range(100)]


def test_a_judged_rate_is_corrected_by_a_calibration_in_the_same_run():
    [rate] = suites(judged() + calibration_cases())[0]["judged"]
    assert (rate["pass_rate"], rate["calibrated_by"], rate["declined"]) == (0.8, "labels", None)
    assert rate["corrected_rate"] == pytest.approx(0.857143, abs=1e-6)
    assert rate["corrected_interval"] == pytest.approx([0.704761, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("cases", "why"),
    [
        (judged("another prompt"), "no calibration of the same judge and rubric"),
        ([*judged(), case("down", "error")], "1 of 101 cases have no verdict"),
    ],
)
def test_a_correction_says_why_it_is_declined(cases, why):
    [rate] = suites(cases + calibration_cases())[0]["judged"]
    assert (rate["corrected_rate"], rate["cases"]) == (None, len(cases))
    assert why in rate["declined"]


def test_a_rubric_for_each_row_gives_no_list_of_rates():
    cases = [case(n, "pass", {"judgement": judgement("P", str(n))}) for n in range(50)]
    assert suites(cases)[0]["judged"] == []
