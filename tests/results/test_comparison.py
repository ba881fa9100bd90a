import random

import pytest

from pytest_supportbot_evals.core.wording import p_text
from pytest_supportbot_evals.reports.comparison_text import comparison_lines, summary
from pytest_supportbot_evals.results.changes import changes_since
from pytest_supportbot_evals.results.comparison import compare, sides_of
from pytest_supportbot_evals.results.pairing import pairs_across
from tests.support.records import case, cases, record


def compared(a, b):
    return compare(*sides_of(record(a)), *sides_of(record(b)))


def test_the_sentence_says_how_much_how_sure_and_at_what_cost():
    before = cases("M" * 9 + "P" * 49)
    after = cases("P" * 9 + "M" * 2 + "P" * 47, cost=0.0041)
    assert summary(compared(before, after)) == (
        "B is +12 points more accurate (9 fixed, 2 broken, p = 0.07: not conclusive) and costs "
        "4.1x as much. At best, 58 rows can reliably detect a change of 13 points."
    )


def test_a_significant_drop_has_no_hedge():
    assert summary(compared(cases("P" * 10), cases("M" * 8 + "PP"))) == (
        "B is 80 points less accurate (0 fixed, 8 broken, p = 0.008) and costs 1.0x as much."
    )


def test_figures_match_the_reference_values():
    found = compared(cases("P" * 8 + "M" * 3 + "P" * 39), cases("M" * 8 + "P" * 42, latency=0.3))
    assert found["p_value"] == 0.2265625
    assert found["difference"] == pytest.approx(-0.1)
    assert found["interval"] == pytest.approx([-0.229516, 0.037209], abs=1e-6)
    assert found["latency_ratio"] == pytest.approx(3)


def test_rows_pair_by_id_and_those_that_do_not_pair_touch_no_figure():
    before = [*cases("PPMP"), case("gone", cost=9.0)]
    after = [case("new", "miss", cost=9.0), *reversed(cases("MEPS"))]
    after[-1]["digest"] = "edited"
    found = compared(before, after)
    assert (found["broken"], found["fixed"], found["errored"]) == (["r0", "r1"], ["r2"], ["r1"])
    assert (found["added"], found["removed"], found["edited"]) == (["new"], ["gone"], ["r0"])
    assert (found["skipped"], found["rows"], found["cost_ratio"]) == (["r3"], 3, 1)
    assert "1 row had an error" in summary(found)


@pytest.mark.parametrize(
    "usage", [{"cost": None, "unpriced_calls": 1}, {"unpriced_calls": 1}, {"cost": 0.0}]
)
def test_an_unknown_partial_or_zero_cost_gives_no_ratio(usage):
    assert compared(cases("PP", **usage), cases("PP"))["cost_ratio"] is None


def test_repeats_are_one_row_and_only_shared_ones_count():
    before = [row for n in range(3) for row in cases("PP", repeat=n)]
    after = [row for n, two in enumerate(["MP", "MP", "MP", "PM"]) for row in cases(two, repeat=n)]
    found = compared(before, after)
    assert (found["broken"], found["p_value"], found["difference"]) == (["r0"], 1, -0.5)
    assert found["unpaired_repeats"] == 2


def test_no_shared_row_gives_no_figure():
    found = compared([case("a")], [case("b")])
    assert (found["difference"], found["cost_ratio"]) == (None, None)
    assert "nothing to compare" in summary(found)


def test_swapping_the_sides_mirrors_the_result():
    chance = random.Random(1)
    for _ in range(50):
        a, b = (cases(chance.choices("PPMES", k=chance.randint(1, 30))) for _ in "ab")
        there, back = compared(a, b), compared(b, a)
        assert (there["broken"], there["added"]) == (back["fixed"], back["removed"])
        assert there["p_value"] == back["p_value"]
        assert (there["difference"] or 0) == pytest.approx(-(back["difference"] or 0))


def test_rounding_never_moves_p_across_the_threshold():
    assert [p_text(p) for p in (0.0504, 0.049, 1e-9)] == ["p = 0.0504", "p = 0.0490", "p < 0.001"]


def loosenings(base, change):
    return [tuple(each.values()) for each in changes_since(base, change)["loosened"]]


def setups(*names, **fields):
    pairs = (name.split() for name in names)
    return record([case("a", model=model, variant=variant, **fields) for model, variant in pairs])


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (["x 1", "y 1"], ["y 1", "x 1", "z 1"], ["y1 y1", "x1 x1"]),
        (["x 1", "x 2"], ["y 1", "y 2"], ["x1 y1", "x2 y2"]),
        (["x 1"], ["y 2"], ["x1 y2"]),
    ],
)
def test_two_runs_pair_like_with_like(a, b, expected):
    pairs = pairs_across(sides_of(setups(*a)), sides_of(setups(*b)))
    named = [" ".join(s.suite["model"] + s.suite["variant"] for s in pair) for pair in pairs]
    assert named == expected


def test_a_moved_suite_pairs_unless_its_name_is_ambiguous():
    old, new, twin = (case("a", test=f"{file}::test_chat") for file in ("old", "new", "twin"))
    assert len(pairs_across(sides_of(record([old])), sides_of(record([new])))) == 1
    assert pairs_across(sides_of(record([old])), sides_of(record([new, twin]))) == []


def test_headlines_are_few():
    lines = comparison_lines(setups("x v1", "x v2", "y v1", "y v2"))
    titles = [line.partition(":")[0] for line in lines]
    assert titles == ["chat [x], A = v1, B = v2", "chat [v2], A = x, B = y"]


ACCEPTED = {"tolerated": True, "baseline": "miss"}


def checked(**floors):
    return record(cases("P", checks={"safe": True, "facts": True}), floors=floors)


def with_error_rate(rate):
    run = record(cases("P"))
    run["suites"][0]["max_error_rate"] = rate
    return run


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        (record(cases("P")), record(cases("M", **ACCEPTED)), "misses accepted into the baseline"),
        (
            record(cases("M", **ACCEPTED)),
            record(cases("M", reason="worse", **ACCEPTED)),
            "misses accepted for a new reason",
        ),
        (record(cases("P"), floor=0.9), record(cases("P"), floor=0.5), "floor lowered"),
        (record(cases("P")), record(cases("P"), floor=0.5), "every row had to pass"),
        (record(cases("P"), baseline=True), record(cases("P"), floor=0.5), "baseline dropped"),
        (record(cases("P"), floor=0.9), record(cases("P"), baseline=True), "floor of 0.9 removed"),
        (record(cases("PP")), record(cases("P")), "rows removed"),
        (record(cases("P")), record(cases("S")), "rows now skipped"),
        (record(cases("P")), record(cases("P", digest="new")), "rows edited"),
        (record(cases("P", tags=["critical"])), record(cases("P")), "critical tag removed"),
        (record(cases("P")), record(cases("P"), gate="paired"), "gate changed"),
        (record(cases("P")), record(cases("P", suite="other")), "no longer runs"),
        (checked(safe=1.0, facts=0.9), checked(safe=0.8, facts=0.9), "floor for `safe` lowered"),
        (checked(safe=1.0, facts=0.9), checked(safe=1.0), "floor for `facts` of 0.9 removed"),
        (checked(safe=1.0), checked(safe=1.0, facts=0.5), "every row had to pass"),
        (checked(), record(cases("P", checks={"safe": True})), "check `facts` no longer runs"),
        (record(cases("P")), with_error_rate(0.1), "max_error_rate raised from 0 to 0.1"),
        (
            record(cases("P") + cases("PP", suite="b") + cases("P", suite="c")),
            record(cases("P"), narrowed=True),
            "its selection leaves out 3 rows",
        ),
    ],
)
def test_each_way_to_loosen_a_check_is_found(base, change, expected):
    (found,) = loosenings(base, change)
    assert found[1].startswith(expected)
    assert loosenings(change, change) == []


def test_a_loosening_of_every_model_is_said_once():
    base = record(cases("PP", model="x") + cases("PP", model="y"))
    change = record(cases("P", model="x") + cases("M", model="y", **ACCEPTED))
    assert loosenings(base, change) == [
        ("chat", "rows removed", ["r1"]),
        ("chat [y]", "misses accepted into the baseline", ["r0"]),
    ]


def test_a_shard_removes_nothing():
    shard = record(cases("P"), shard={"index": 1, "count": 2, "plan": "p"})
    changes = changes_since(record(cases("PP") + cases("P", suite="other")), shard)
    assert (changes["loosened"], changes["suites"][0]["rows"]) == ([], [])


def test_a_row_is_changed_if_its_answer_differs_and_its_outcome_does_not():
    talk = {"conversation": [{"role": "assistant", "content": "Hello"}]}
    before = [*cases("PMPMP"), case("turns", **talk)]
    after = [*cases("PMME", output="other"), case("r4"), case("turns", conversation=[])]
    assert compared(before, after)["changed"] == ["r0", "r1", "turns"]


def test_the_same_answers_in_other_repeats_are_no_change():
    def tries(answers):
        return [case("a", repeat=n, output=answer) for n, answer in enumerate(answers)]

    assert compared(tries("xy"), tries("yx"))["changed"] == []
    assert compared(tries("xy"), tries("yz"))["changed"] == ["a"]


def test_an_outage_is_no_saving():
    after = [case("r0"), case("r1", "error", cost=0.0)]
    assert compared(cases("PP"), after)["cost_ratio"] == 1


def test_a_check_is_compared_on_the_rows_that_made_it_or_were_kept_from_it_by_an_error():
    before = cases("PPPM", checks={"safe": True, "old": True})
    after = [
        case("r0", checks={"safe": True, "new": True}),
        case("r1"),
        case("r2", "error"),
        case("r3", "miss", checks={"safe": False}),
    ]
    assert compared(before, after)["checks"] == {
        "safe": {"cases": 3, "passed": [3, 1], "broken": ["r2", "r3"], "fixed": [], "p_value": 0.5}
    }
