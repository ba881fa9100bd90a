import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_supportbot_evals import Judge, JudgeError, Reply, use_cassette
from pytest_supportbot_evals.scoring.faithfulness import MOST_SENTENCES, read_grades, sentences_of
from pytest_supportbot_evals.scoring.reporting import score_panels

SUPPORTED, UNSUPPORTED = (
    {"not_in_context": "", "verdict": v} for v in ("supported", "unsupported")
)


def graded(*entries, **more):
    return json.dumps(dict(enumerate(entries, 1)) | more)


def checks_each_word(request):
    """Every word but Hello is a claim. The model `lax` supports them all."""
    context, _, answer = request.prompt.partition("<answer>")
    entries = []
    for line in answer.splitlines()[1:-1]:
        words = [word for word in re.findall(r"\w+", line)[1:] if word != "Hello"]
        new = " ".join(w for w in words if w not in context and request.json["model"] != "lax")
        verdict = "unsupported" if new else "supported" if words else "no claim"
        entries.append({"not_in_context": new, "verdict": verdict})
    assert len(request.json["response_format"]["json_schema"]["schema"]["required"]) == len(entries)
    return graded(*entries)


@pytest.fixture
def judge(server):
    server.respond = checks_each_word
    with use_cassette(None, base_url=server.url) as session:
        yield Judge(["j"], session)


def test_one_call_names_each_unsupported_claim(judge, server):
    score = judge.faithful("It is free. It is fast!\n退款", context=["It is free.", "It is slow."])
    assert (score.passed, score.reason, len(server.requests)) == (False, "unsupported claim", 1)
    assert score.detail == 'j: Not supported by the context: "fast" in "It is fast!"; "退款"'
    (panel,) = score_panels(score.evidence)
    assert [line.mark for line in panel.lines] == ["good", "bad", "bad"]


def test_an_answer_that_claims_nothing_passes_with_a_tag(judge):
    silent, grounded = (judge.faithful(text, context="free") for text in ("Hello", "Hello free"))
    assert (silent.passed, silent.tags) == (True, ["no-claims"])
    assert (grounded.passed, grounded.tags) == (True, [])


@pytest.mark.parametrize("answer", [None, "", " \n"])
def test_no_answer_is_a_miss_that_costs_nothing(judge, server, answer):
    assert judge.faithful(answer, context="free").reason == "empty answer"
    assert server.requests == []


@pytest.mark.parametrize(
    ("context", "passed"),
    [(iter(["a", "free"]), True), ({"cost": "free"}, True), ([], False), (None, False)],
)
def test_context_comes_in_any_shape_and_may_be_empty(judge, context, passed):
    assert judge.faithful("free", context=context).passed is passed


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee ships to the U.S. for $4.50.", "Is that all?"],
        ["1. Send it to us.", "It costs $4.", "Thanks"],
        ["可以退款。", "请稍等！"],
    ],
)
def test_sentences_are_found_in_any_script(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text("abc .!。\n", max_size=40).filter(str.strip), st.integers(1, 40))
def test_every_word_of_any_answer_is_put_to_the_judge(text, times):
    sentences = sentences_of(text * times)
    assert len(sentences) <= MOST_SENTENCES
    assert "".join("".join(sentences).split()) == "".join((text * times).split())


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"Here:\n```json\n{graded(SUPPORTED, UNSUPPORTED)}\n```", "fail"),
        (f"<think>{graded(UNSUPPORTED)}</think>{graded(SUPPORTED, SUPPORTED)}", "pass"),
        (f"```json\n{json.dumps([SUPPORTED, UNSUPPORTED])}\n```", "fail"),
        (f'{{"sentences": {graded("Supported", "NO_CLAIM")}}}', "pass"),
        ('{"Claims": [{"supported": true}, {"supported": false}]}', "fail"),
        (graded(UNSUPPORTED, SUPPORTED, verdict="fail"), "fail"),
        ('{"2": "supported"}\n{"1": "not supported"}', "fail"),
    ],
)
def test_ordinary_shapes_of_the_reply_are_read(text, verdict):
    assert read_grades(Reply(text), ["a", "b"]).verdict == verdict


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("It looks fine to me.", "no verdict"),
        ('{"verdict": "pass"}', "no verdict"),
        ('{"claims": []}', "no verdict"),
        (graded(SUPPORTED), "no verdict"),
        (graded(SUPPORTED, SUPPORTED, UNSUPPORTED), "no verdict"),
        (graded(SUPPORTED, "partly"), "no verdict"),
        (graded(SUPPORTED, None), "no verdict"),
        (graded(SUPPORTED, {"not_in_context": ""}), "no verdict"),
        (graded(SUPPORTED, UNSUPPORTED)[:-8], "no verdict"),
        (graded(SUPPORTED, UNSUPPORTED) + graded(SUPPORTED, SUPPORTED), "contradictory"),
        (f"{graded(SUPPORTED, SUPPORTED)}\nVerdict: fail", "contradictory"),
        (graded(SUPPORTED, UNSUPPORTED, verdict="pass"), "contradictory"),
        (graded(SUPPORTED, SUPPORTED | {"supported": False}), "contradictory"),
    ],
)
def test_a_reply_that_is_incomplete_or_at_odds_with_itself_is_an_error(text, problem):
    with pytest.raises(JudgeError, match=problem):
        read_grades(Reply(text), ["a", "b"])


def test_a_jury_is_calibrated_and_corrects_the_rate_in_replay(project, server):
    project.test("""
        LABELLED = [("free", "pass")] * 9 + [("fast", "pass")]
        LABELLED += [("fast", "fail")] * 8 + [("free", "fail")] * 2

        @pytest.mark.golden([{"input": a, "expected": b} for a, b in LABELLED], min_pass_rate=0)
        def test_calibration(case, judge):
            assert agrees(judge.faithful(case.input, context="free"), case.expected)

        @pytest.mark.golden([{"input": a} for a in ["free"] * 6 + ["fast"] * 4], min_pass_rate=0)
        async def test_answers(case, judge):
            assert await judge.afaithful(case.input, context=["It is free."], input="Cost?")

        @pytest.mark.golden([{"id": "unawaited", "input": "fast"}])
        async def test_forgetful(case, judge):
            assert judge.afaithful(case.input, context="free")
    """)
    server.respond = checks_each_word
    project.record("--eval-judge=a,lax,b")
    run = project.replay("--eval-judge=a,lax,b")
    calibration, answers, _ = run.record["suites"]
    assert [juror["kappa"] for juror in calibration["calibration"]["jurors"]] == pytest.approx(
        [0.7, 0, 0.7]
    )
    assert answers["reasons"] == {"unsupported claim": 4}
    assert answers["judged"][0]["corrected_rate"] == pytest.approx(4 / 7)
    assert run.cases["unawaited"]["reason"] == "judge not awaited"
