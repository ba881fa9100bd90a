"""A project with something for every view of the report, on the mock server."""

import json

from tests.support.server import completion

TEAMS = ["billing", "technical", "sales"]
SUITES = """
from opentelemetry import trace

POLITE = "Is polite."


@pytest.mark.golden("tickets.jsonl", min_pass_rate=0.5, models=["small", "large"])
def test_routing(case, llm):
    with trace.get_tracer("app").start_as_current_span("route ticket"):
        team = llm.chat(case.input).text
    metric("letters", len(team))
    assert exact_match({"team": team}, {"team": case.expected})


@pytest.mark.golden([{"id": "refund", "input": "Refund order 1"}])
def test_agent(case):
    turn(case.input, "Which order?")
    turn("Order 1", "Done.")
    assert trajectory(["lookup_order"], ["lookup_order", "issue_refund"])


@pytest.mark.golden([{"id": "wording", "input": 12345678901234567890}], min_pass_rate=0)
@pytest.mark.parametrize("prompt", ["v1"])
def test_wording(case, prompt):
    assert exact_match("Returns take 60 days", "Returns take 30 days")


@pytest.mark.golden("replies.jsonl", min_pass_rate=0.5, judges=["fair", "lax", "fair-too"])
def test_calibration(case, judge):
    assert agrees(judge(case["output"], POLITE, input=case.input), case.expected)


@pytest.mark.golden("replies.jsonl", min_pass_rate=0.1, judges=["fair", "lax", "fair-too"])
def test_answers(case, judge):
    assert judge(case["output"], POLITE, input=case.input, context={"policy": "Be kind."})


def test_ordinary():
    pass
"""
REPLIES = [
    ("kind", "Glad to help!", "pass"),
    ("rude", "Go away, GRR", "fail"),
    ("sly", "As if you could read.", "fail"),
    ("brief", "Yes.", "pass"),
]


def respond(request):
    """`large` costs four times as much as `small`, which sends the odd tickets to sales."""
    model, prompt = request.json["model"], request.prompt
    if model in ("small", "large"):
        number = int(prompt.split()[1])
        team = "sales" if model == "small" and number % 2 else TEAMS[number % 3]
        return completion(team, cost=0.001 if model == "small" else 0.004)
    verdict = "fail" if "GRR" in prompt and model != "lax" else "pass"
    return json.dumps({"reason": f"{model} thinks so", "verdict": verdict})


def write_showcase(project):
    project.server.respond = respond
    tickets = [
        {"id": f"t{n}", "input": f"Ticket {n}", "expected": TEAMS[n % 3], "tags": [tag]}
        for n, tag in enumerate(["even", "odd"] * 6)
    ]
    project.rows(tickets, "tickets.jsonl")
    replies = [{"id": i, "input": "Hello?", "output": o, "expected": e} for i, o, e in REPLIES]
    project.rows(replies, "replies.jsonl")
    project.test(SUITES)
