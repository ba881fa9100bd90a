import json
import re

import pytest

from pytest_supportbot_evals import EvalError, Judge, JudgeError, use_cassette
from pytest_supportbot_evals.scoring.reporting import score_panels, suite_panels


def by_name(request):
    """The juror `first-tie` says "first" when the answer comes first, and otherwise "tie"."""
    swapped = request.prompt.index("ours") > request.prompt.index("theirs")
    return json.dumps({"reason": "why", "verdict": request.json["model"].split("-")[swapped]})


def prefers(server, *jury, answer="ours", reference="theirs"):
    server.respond = by_name
    with use_cassette(None, base_url=server.url) as session:
        return Judge(jury, session).prefers(answer, reference, "Is clear.", input="Why?")


@pytest.mark.parametrize(
    ("jury", "outcome"),
    [
        (["first-second"], "win"),
        (["tie-tie"], "tie"),
        (["second-first"], "loss"),
        (["first-first"], "flip"),
        (["second-second"], "flip"),
        (["second-tie"], "flip"),
        (["first-second", "tie-tie", "second-first"], "tie"),
        (["second-first", "first-second", "second-first"], "loss"),
        (["first-neither", "first-second", "first-second"], "win"),
    ],
)
def test_only_a_reference_that_wins_in_both_orders_is_a_miss(server, jury, outcome):
    score = prefers(server, *jury)
    assert score.evidence["preference"]["outcome"] == outcome
    assert score.passed is (outcome != "loss")
    assert score.tags == (["position-flip"] if outcome == "flip" else [])
    assert [line.cells[0] for line in score_panels(score.evidence)[0].lines] == [
        "answer",
        "reference",
    ]


def test_the_judge_is_not_told_which_answer_is_the_reference(server):
    score = prefers(server, "tie-tie")
    assert not any(b"reference" in request.body for request in server.requests)
    assert score.evidence["judgement"]["votes"][0]["cost"] == pytest.approx(0.002)


@pytest.mark.parametrize("juror", ["pass-pass", "first-both"])
def test_an_unreadable_verdict_in_either_order_is_an_error(server, juror):
    with pytest.raises(JudgeError, match="no verdict"):
        prefers(server, juror)


def test_an_empty_answer_misses_and_an_empty_reference_is_an_error(server):
    assert prefers(server, "tie-tie", answer=None).reason == "empty answer"
    with pytest.raises(EvalError, match="no reference"):
        prefers(server, "tie-tie", reference="")


def test_a_suite_counts_wins_ties_losses_and_flips(project, server):
    project.test("""
        ANSWERS = ["a longer one"] * 4 + ["equal"] * 3 + ["no"] * 2 + ["close!"]

        @pytest.mark.golden([{"input": text} for text in ANSWERS], min_pass_rate=0.8)
        async def test_answers(case, judge):
            assert await judge.aprefers(case.input, "usual", "Is long.")
    """)

    def likes_length_and_the_first(request):
        first, second = map(len, re.findall(r">\n(.*)\n</", request.prompt))
        return "tie" if first == second else "first" if first >= second - 1 else "second"

    server.respond = likes_length_and_the_first
    project.record("--eval-judge=j")
    run = project.replay("--eval-judge=j")
    assert (run.code, run.suite["reasons"]) == (0, {"judge prefers the reference": 2})
    assert run.suite["preferences"] == {"wins": 4, "ties": 3, "losses": 2, "flips": 1, "rows": 10}
    brief = [line for panel in suite_panels(run.suite) for line in panel.brief]
    assert any("4 wins, 3 ties, 2 losses, 1 flip (9/10 consistent" in line for line in brief)
