"""The function that grades a row, with no pytest run."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_supportbot_evals import Score
from pytest_supportbot_evals.rows.observed import Finding, Observed
from pytest_supportbot_evals.rows.verdict import Rules, decide

WRONG, CRASH, OUTAGE = Finding("wrong"), Finding("KeyError"), Finding("503", outage=True)
FLOOR, NAMED = Rules(has_floor=True), Rules(named_floors=["tone"])
LIVE = Rules(allows_outages=True)


def baseline(*accepted, **rules):
    return Rules(has_baseline=True, accepted=accepted, **rules)


def seen(checks=(), untested=(), **observations):
    observed = Observed(**observations)
    for name, passed in checks:
        score = Score(passed, "low")
        score.tested, observed.sheet.last_tested = True, score
        observed.sheet.made.append(score)
        observed.sheet.checks.append((name, score))
    observed.sheet.made += map(Score, untested)
    return observed


TABLE = {
    "nothing happened": (seen(), Rules(), "pass", False),
    "an assertion": (seen(failures=[WRONG]), Rules(), "miss", False),
    "under a floor": (seen(failures=[WRONG]), FLOOR, "miss", True),
    "critical": (seen(failures=[WRONG], tags=["critical"], xfail=True), FLOOR, "miss", False),
    "xfail": (seen(failures=[WRONG], xfail=True), Rules(), "miss", True),
    "an error beats a miss": (seen(failures=[WRONG], errors=[CRASH]), FLOOR, "error", False),
    "a miss beats a skip": (seen([(None, False)], skip="later"), Rules(), "miss", False),
    "a skip": (seen(skip=""), Rules(), "skipped", False),
    "no score tested": (seen(untested=[True]), FLOOR, "error", False),
    "a failed score forgotten": (seen([(None, True)], [False]), FLOOR, "error", False),
    "a passed score unused": (seen([(None, True)], [True]), Rules(), "pass", False),
    "a score not reached": (seen(untested=[False], failures=[WRONG]), FLOOR, "miss", True),
    "a named floor": (seen([("tone", False), ("safe", True)]), NAMED, "miss", True),
    "a name with no floor": (seen([("tone", False), ("safe", False)]), NAMED, "miss", False),
    "no name": (seen([("tone", False)], failures=[WRONG]), NAMED, "miss", False),
    "accepted": (seen(failures=[WRONG]), baseline("wrong"), "miss", True),
    "broken": (seen(failures=[WRONG]), baseline(has_floor=True), "miss", False),
    "a new reason": (seen([(None, False)], failures=[WRONG]), baseline("wrong"), "miss", False),
    "another check's reason": (seen([("safe", False)]), baseline("tone: low"), "miss", False),
    "paired": (seen(failures=[WRONG]), baseline(paired=True), "miss", True),
    "no pair": (seen(failures=[WRONG]), Rules(has_baseline=True, paired=True), "miss", False),
    "updating": (seen(failures=[WRONG]), baseline(updating="all"), "miss", True),
    "updating new rows": (seen(failures=[WRONG]), baseline(updating="new"), "miss", False),
    "a rerun": (seen(earlier_miss=[WRONG]), FLOOR, "miss", False),
    "redacted": (seen(hidden_by_redaction=[WRONG]), Rules(), "miss", False),
    "an outage": (seen(errors=[OUTAGE]), LIVE, "error", True),
    "an outage in replay": (seen(errors=[OUTAGE]), FLOOR, "error", False),
    "an outage, then a bug": (seen(errors=[OUTAGE, CRASH]), LIVE, "error", False),
    "a critical outage": (seen(errors=[OUTAGE], tags=["critical"]), LIVE, "error", False),
}


@pytest.mark.parametrize(("observed", "rules", "outcome", "tolerated"), TABLE.values(), ids=TABLE)
def test_outcome(observed, rules, outcome, tolerated):
    result = decide(observed, rules)
    assert (result.outcome, result.tolerated) == (outcome, tolerated)


def test_an_accepted_reason_is_fixed_only_if_the_row_got_past_it():
    assert decide(seen(), baseline("wrong")).fixed == ("wrong",)
    assert decide(seen(failures=[WRONG]), baseline("wrong", "low")).fixed == ("low",)
    assert decide(seen(failures=[WRONG]), baseline("low", paired=True)).fixed == ()


def test_a_long_message_is_redacted_before_it_is_cut():
    finding = Finding(f"{'x' * 110}4111111111111111", traceback_helps=True)
    rules = Rules(redact=lambda text: text.replace("4111111111111111", "[card]"))
    assert decide(seen(failures=[finding]), rules).reasons == (f"{'x' * 110}[card]",)


def some(*values):
    return st.lists(st.sampled_from(values), max_size=2)


OBSERVED = st.builds(
    seen,
    checks=some(("tone", False), ("safe", True), (None, False), (None, True)),
    untested=some(True, False),
    tags=some("critical", "billing"),
    errors=some(CRASH, OUTAGE),
    failures=some(WRONG),
    skip=st.sampled_from([None, "later"]),
    xfail=st.booleans(),
)
RULES = st.builds(
    Rules,
    has_floor=st.booleans(),
    named_floors=some("tone"),
    has_baseline=st.booleans(),
    accepted=st.none() | some("wrong", "low", "tone: low"),
    updating=st.sampled_from([None, "all", "new"]),
    paired=st.booleans(),
    allows_outages=st.booleans(),
    redact=st.just(str),
)
quickly = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@quickly
@given(OBSERVED, RULES)
def test_rules_never_change_the_outcome_and_nothing_excuses_a_critical_row(observed, rules):
    result = decide(observed, rules)
    assert result == decide(observed, rules)
    assert result.outcome == decide(observed, Rules()).outcome
    assert bool(result.reasons) == (result.outcome == "miss")
    assert not (result.tolerated and "critical" in observed.tags)
    if result.outcome == "pass":
        assert all(score.is_pass for score in observed.sheet.made)
        assert observed.errors == observed.failures == []


@quickly
@given(OBSERVED, RULES, st.sampled_from([("errors", CRASH), ("failures", Finding("new"))]))
def test_one_more_thing_going_wrong_never_gives_a_pass(observed, rules, addition):
    worse = deepcopy(observed)
    getattr(worse, addition[0]).append(addition[1])
    result = decide(worse, rules)
    assert result.outcome in ("miss", "error")
    assert result.fails or addition[0] == "failures"
