import json

import pytest

from pytest_supportbot_evals import Judge, JudgeError, Reply, use_cassette
from pytest_supportbot_evals.scoring.faithfulness import read_claims
from pytest_supportbot_evals.scoring.reporting import score_panels


def claims(**supported):
    return json.dumps({"claims": [{"claim": k, "supported": v} for k, v in supported.items()]})


def checks_each_word(request):
    """Every word of the answer is a claim. The model `lax` supports them all."""
    context, _, answer = request.prompt.partition("<answer>")
    words = [word for word in answer.split()[:-1] if word != "Hello"]
    return claims(**{word: word in context or request.json["model"] == "lax" for word in words})


@pytest.fixture
def judge(server):
    server.respond = checks_each_word
    with use_cassette(None, base_url=server.url) as session:
        yield Judge(["j"], session)


def test_one_call_names_each_unsupported_claim(judge, server):
    score = judge.faithful("free fast 退款", context=["It is free.", "It is slow."])
    assert (score.passed, score.reason, len(server.requests)) == (False, "unsupported claim", 1)
    assert score.detail == 'j: Not supported by the context: "fast"; "退款"'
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
    ("text", "verdict"),
    [
        (f"Here:\n```json\n{claims(a=True, b=False)}\n```", "fail"),
        (f"<think>{claims(a=False)}</think>{claims(a=True)}", "pass"),
        ('```json\n[{"claim": "a", "supported": "No"}]\n```', "fail"),
        ('{"Claims": [{"statement": "a", "why": "", "verdict": "Supported"}]}', "pass"),
        ('{"claims": [{"claim": "a", "supported": false}], "verdict": "fail"}', "fail"),
        ("[]", "pass"),
    ],
)
def test_ordinary_shapes_of_a_list_of_claims_are_read(text, verdict):
    assert read_claims(Reply(text)).verdict == verdict


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("It looks fine to me.", "no verdict"),
        ('{"verdict": "pass"}', "no verdict"),
        ('{"claims": null}', "no verdict"),
        ('{"claims": ["a"]}', "no verdict"),
        ('{"claims": [{"claim": "a"}]}', "no verdict"),
        (claims(a=True, b="partly"), "no verdict"),
        (claims(a=True, b=None), "no verdict"),
        (claims(a=True, b=False)[:-8], "no verdict"),
        (f"{claims(a=False)} {claims()}", "contradictory"),
        (f"{claims(a=True)}\nVerdict: fail", "contradictory"),
        ('{"claims": [], "faithful": false}', "contradictory"),
        ('{"claims": [{"claim": "a", "supported": false}], "verdict": "pass"}', "contradictory"),
        ('{"claims": [{"claim": "a", "supported": false, "supported": true}]}', "contradictory"),
    ],
)
def test_a_list_that_is_incomplete_or_at_odds_with_itself_is_an_error(text, problem):
    with pytest.raises(JudgeError, match=problem):
        read_claims(Reply(text))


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
