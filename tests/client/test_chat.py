import pydantic
import pytest

from pytest_supportbot_evals import SchemaMismatch
from tests.support.project import row
from tests.support.server import completion


class Ticket(pydantic.BaseModel):
    severity: int


@pytest.mark.usefixtures("hosted")
@pytest.mark.parametrize(
    ("model", "own_server", "path", "key", "sent"),
    [
        ("a/b:free", False, "/api/v1", "key-for-openrouter", {"provider", "max_tokens"}),
        ("openai:gpt", True, "/v1", "key-for-openai", {"max_completion_tokens"}),
        ("ollama:small:1b", True, "/v1", None, {"max_tokens"}),
        ("a/b", True, "/v1", None, {"max_tokens"}),
    ],
)
def test_a_model_id_decides_the_server_and_key(ask, server, model, own_server, path, key, sent):
    ask(model=model, settings=None if own_server else {"base_url": None}, max_tokens=5)
    (request,) = server.requests
    assert request.path == f"{path}/chat/completions"
    assert request.headers.get("authorization") == (key and f"Bearer {key}")
    assert set(request.json) == {"model", "messages", *sent}
    assert request.json["model"] == model.removeprefix("openai:").removeprefix("ollama:")


def test_tool_calls_are_read_leniently_and_handed_back(ask, server):
    functions = [
        {"name": "a", "arguments": '{"x": 1}'},
        {"name": "b"},
        {"name": "c", "arguments": "{"},
    ]
    calls = [{"id": "c", "index": 0, "function": function} for function in functions]
    server.respond = lambda _: completion(None, tool_calls=calls, reasoning_details=[{"r": 1}])
    reply = ask(tools=[{"type": "function"}])
    assert [call.arguments for call in reply.tool_calls] == [{"x": 1}, {}, None]
    assert reply.message["reasoning_details"] == [{"r": 1}]
    assert reply.message["tool_calls"][1]["function"] == {"name": "b", "arguments": "{}"}


def test_a_schema_is_sent_strict_and_its_reply_parsed(ask, server):
    assert ask('<<```json\n{"severity": 3}\n```>>', schema=Ticket).parsed == Ticket(severity=3)
    assert server.requests[0].json["response_format"]["json_schema"]["strict"]


@pytest.mark.parametrize("schema", [Ticket, Ticket.model_json_schema()])
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (completion('{"severity": "high"}'), "reply broke its schema"),
        (completion('{"sever', finish="length"), "reply cut off at the token limit"),
        (completion(None, refusal="I will not."), "model refused"),
    ],
)
def test_a_reply_that_breaks_its_schema_is_a_miss(ask, server, schema, reply, reason):
    server.respond = lambda _: reply
    with pytest.raises(SchemaMismatch) as caught:
        ask(schema=schema)
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("usage", "prices", "cost"),
    [
        ({"cost": 0.5, "cost_details": {"upstream_inference_cost": 0.5}}, ["m = 3, 6"], 0.5),
        ({"cost": 0.5, "cost_details": {"upstream_inference_cost": 2}, "is_byok": True}, [], 2.5),
        ({"cost": 0}, ["m = 3, 6"], 0),
        ({}, ["m = 3, 6"], 0.006),
        ({}, ["* = $3 / $6"], 0.006),
        ({"completion_tokens": None}, ["m = 3, 6"], None),
        ({}, [], None),
    ],
)
def test_cost_is_the_providers_else_the_users_else_unknown(ask, server, usage, prices, cost):
    reply = completion("ok", cost=None, tokens=(1000, 500))
    reply["usage"] |= usage
    server.respond = lambda _: reply
    assert ask(settings={"prices": prices}).cost == cost


def test_an_unknown_price_is_said_and_never_shown_as_zero(project, server):
    project.chat_suite([row("a")])
    server.respond = lambda r: completion("yes", cost=0.25 if r.json["model"] == "paid" else None)
    run = project.live("--eval-model=free", "--eval-model=paid", "--eval-budget=1")
    assert [suite["cost"] for suite in run.record["suites"]] == [None, 0.25]
    for said in (" unknown ", "$0.25 (partial: 1 call unpriced", "The budget cannot"):
        assert said in run.out
