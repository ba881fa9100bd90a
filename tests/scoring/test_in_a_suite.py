"""Scorers in real runs: on a spreadsheet's cells, and on a row's own traffic."""

import json

import pytest

from pytest_supportbot_evals import EvalError, service_calls, usage
from tests.support.server import COST, Response, chat_stream, completion

CELLS = """id,input,must_say,must_not_say,relevant,unused
right,"Sorry, no. You have ３０ days.","[""30 days"", ""sorry, no""]",guarantee,"a, b",
wrong,We GUARANTEE it.,30 days,"['guarantee', 'sue']",c,
blank,Hello,,,,
"""


def test_scorers_read_cells_and_a_column_of_blanks_is_red(project):
    project.write("faq.csv", CELLS)
    project.test(
        """
        @pytest.mark.golden("faq.csv", min_pass_rate=0.5)
        def test_faq(case):
            check(contains(case.input, case["must_say"]), name="facts")
            check(excludes(case.input, case["must_not_say"]), name="safe")
            check(retrieved(["a", "x", "b"], case["relevant"], k=3))
            check(excludes(case.input, case["unused"]))
        """
    )
    run = project.replay()
    assert (run.code, run.counts) == (1, (2, 1, 0))
    [problem] = run.record["gate"]["problems"]
    assert "excludes() was given no phrases" in problem["message"]
    assert run.cases["wrong"]["reasons"][:3] == [
        'facts: missing "30 days"',
        'safe: said "guarantee"',
        "recall@3 too low",
    ]
    recall = run.suite["metrics"]["recall@3"]
    assert (recall["value"], recall["count"]) == (0.5, 2)


def test_a_private_value_is_redacted_before_a_text_is_cut(project):
    project.ini(r"eval_redact = \b\d{16}\b")
    project.test(
        """
        @pytest.mark.golden([{"id": "card", "input": "4" * 16}])
        def test_cut(case):
            check(exact_match(f"{'x' * 190} {case.input}", "y"))
            check(contains("", f"{'x' * 50} {case.input}"))
            start = f"{'x' * 200} {case.input} {'x' * 30}"
            check(exact_match(start + "a", start + "b"))
        """
    )
    run = project.replay()
    assert run.counts == (0, 1, 0)
    assert "44444" not in run.out + json.dumps(run.cases["card"])


TRAFFIC = """
import os, httpx

@pytest.mark.golden([{"id": "agent", "input": "hi"}], judges=["j"])
def test_agent(case, llm, judge):
    before = usage()
    reply = llm.chat(case.input).text
    with httpx.Client(base_url=os.environ["SERVER"]) as shop:
        shop.get("/orders", params={"id": 7})
        while shop.post("/refund", json={"id": 7}).status_code == 503:
            pass
        shop.post("/notify", data={"to": "ann"})
    assert judge(reply, "Is it fine?")
    for name in ("calls", "input_tokens", "output_tokens", "cost", "seconds"):
        assert getattr(before, name) == 0
        metric(name, getattr(usage(), name))
    assert trajectory(service_calls(), "GET /orders, POST /refund, POST /notify")
    sent = [call["arguments"] for call in service_calls()]
    assert sent == [{"id": "7"}, {"id": 7}, {"to": "ann"}]

@pytest.mark.golden([{"id": name, "input": name} for name in ("cost", "input_tokens")])
def test_unknown(case, llm):
    llm.chat("hi")
    llm.chat("unknown")
    assert getattr(usage(), case.input) < 1000

@pytest.mark.golden([{"id": "left open", "input": "stream"}])
def test_stream(case):
    body = {"model": "m", "messages": [{"role": "user", "content": case.input}], "stream": True}
    with httpx.stream("POST", os.environ["SERVER"] + "/v1/chat/completions", json=body) as reply:
        lines = reply.iter_lines()
        assert any("[DONE]" in line for line in lines)
        assert usage().output_tokens == 5
"""


def test_usage_and_service_calls_are_the_same_in_a_replay(project, server):
    refunds = iter([503, 200])

    def respond(request):
        if "chat" not in request.path:
            return Response({}, next(refunds) if request.path == "/refund" else 200)
        if request.prompt == "stream":
            return chat_stream("ok")
        said = completion('{"reason": "Yes.", "verdict": "pass"}')
        return said | {"usage": None} if request.prompt == "unknown" else said

    server.respond = respond
    project.test(TRAFFIC)
    recorded, replayed = project.record().cases, project.replay().cases
    assert recorded["agent"]["outcome"] == replayed["agent"]["outcome"] == "pass"
    assert recorded["left open"]["outcome"] == replayed["left open"]["outcome"] == "pass"
    assert recorded["agent"]["metrics"] == replayed["agent"]["metrics"]
    figures = {name: each["value"] for name, each in replayed["agent"]["metrics"].items()}
    assert figures.pop("seconds") == replayed["agent"]["latency"] > 0
    assert figures == {"calls": 1, "input_tokens": 10, "output_tokens": 5, "cost": COST}
    assert replayed["cost"]["reason"] == "cost unknown"
    assert replayed["input_tokens"]["reason"] == "token count unknown"


@pytest.mark.parametrize("reader", [usage, service_calls])
def test_traffic_outside_a_row_is_an_error(reader):
    with pytest.raises(EvalError, match="golden test"):
        reader()
