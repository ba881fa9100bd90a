import pytest

from pytest_supportbot_evals import exact_match, one_of, probability, trajectory
from pytest_supportbot_evals.core.errors import ScoreError


@pytest.mark.parametrize(
    ("actual", "expected", "reason"),
    [
        ("sales", one_of(["billing", "sales"]), ""),
        ("3", one_of("[2, 3]"), ""),
        (None, one_of(["a", None]), ""),
        ({"a": [1, "y"]}, {"a": [1, {"$one_of": ["x", "y"]}]}, ""),
        ({"a": 2, "b": 0}, one_of([{"a": 1}, {"a": 2}]), ""),
        ("praise", one_of(["billing", "sales"]), "billing or sales read as praise"),
        ({"team": "b"}, {"team": one_of("ab")}, "team: ab read as b"),
        ({}, {"team": one_of(["a", None])}, "team missing"),
        (True, one_of([1, 2]), "1 or 2 read as true"),
        ("x", one_of([{"a": 1}, [2]]), "wrong value"),
        (one_of(["a"]), "a", "wrong text"),
    ],
)
def test_any_option_satisfies_exact_match(actual, expected, reason):
    score = exact_match(actual, expected)
    assert (score.passed, score.reason) == (not reason, reason)


def test_a_right_option_is_on_the_confusion_matrix_diagonal():
    assert exact_match("b", one_of(["a", "b"])).evidence["labels"] == {"": ["b", "b"]}


def ship(**arguments):
    return {"name": "ship", "arguments": arguments}


def test_any_option_satisfies_an_argument():
    expected = [ship(by=one_of(["air", "sea"]), to={"zone": one_of([1, 2])})]
    assert trajectory([ship(by="sea", to={"zone": "2"})], expected)
    assert trajectory([ship(by="road", to={"zone": 2})], expected).reason == "wrong argument by"
    assert not trajectory(
        [ship(by="air")], [], mode="subsequence", forbidden=ship(by=one_of("air"))
    )


def test_overlapping_options_are_paired_so_that_all_fit():
    expected = [ship(by=one_of(["air", "sea"])), ship(by="air")]
    assert trajectory([ship(by="air"), ship(by="sea")], expected, mode="unordered")


def test_no_options_leave_nothing_to_compare_with():
    with pytest.raises(ScoreError, match="no values"):
        exact_match("a", one_of(""))
    with pytest.raises(ScoreError, match="no values"):
        trajectory(["ship"], ["ship"], forbidden=ship(by=one_of([])))


def test_options_may_be_whole_sets_of_arguments():
    either = {"name": "ship", "arguments": one_of([{"by": "air"}, {"zone": 2}])}
    assert trajectory([ship(by="sea", zone=2)], [either])
    assert trajectory([ship(by="sea", zone=1)], [either]).reason == "wrong argument by"
    assert not trajectory([ship(by="air")], ["ship"], forbidden=either)


def test_a_forecast_has_one_right_answer():
    with pytest.raises(ScoreError, match="one right answer"):
        probability({"a": 0.5, "b": 0.5}, one_of(["a", "b"]))
