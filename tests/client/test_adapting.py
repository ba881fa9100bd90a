"""Hosted models refuse parameters and schemas. The servers here refuse them in the same words."""

import json
from enum import StrEnum
from typing import Annotated, Any, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import AnyUrl, BaseModel, Field

from pytest_supportbot_evals import LLM, ModelError, SchemaMismatch, choice, noul, use_cassette
from pytest_supportbot_evals.client.schemas import response_format
from tests.support.server import Response, completion, failure

TEAM = {"team": choice("Who?", {"billing": "Money", "shipping": "Parcels"})}
NO_ENDPOINTS = failure(404, "No endpoints found that can handle the requested parameters.")
USE_THE_OTHER = failure(
    400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
)
DEPRECATED = failure(400, "`temperature` is deprecated for this model.")


def refusing(text, **refusals):
    def respond(request):
        return next((no for name, no in refusals.items() if name in request.json), text)

    return respond


@pytest.mark.parametrize(
    ("refusals", "sent"),
    [
        ({"max_tokens": USE_THE_OTHER}, {"temperature", "max_completion_tokens"}),
        ({"temperature": DEPRECATED}, {"max_tokens"}),
        ({"temperature": failure(400, "Only 1 will do.", param="temperature")}, {"max_tokens"}),
        (
            {
                "temperature": failure(
                    400, "Provider returned error", metadata={"raw": "temperature"}
                )
            },
            {"max_tokens"},
        ),
        (
            {"temperature": Response({"detail": [{"loc": ["body", "temperature"]}]}, 422)},
            {"max_tokens"},
        ),
        ({"max_tokens": USE_THE_OTHER, "temperature": DEPRECATED}, {"max_completion_tokens"}),
        (
            {
                n: failure(400, f"Unknown field {n}")
                for n in ("max_tokens", "max_completion_tokens")
            },
            {"temperature"},
        ),
    ],
)
def test_the_judge_adapts_once_and_its_recording_replays(server, tmp_path, refusals, sent):
    server.respond = refusing("ok", **refusals)
    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode, base_url=server.url, retries=0):
            for prompt in ("one", "two"):
                assert LLM("m", role="judge").chat(prompt, temperature=0, max_tokens=9).text == "ok"
    assert len(server.requests) == 2 + len(refusals)
    assert set(server.requests[-1].json) == {"model", "messages", *sent}


def test_a_parameter_under_test_is_renamed_but_never_dropped(server):
    server.respond = refusing("ok", max_tokens=USE_THE_OTHER, temperature=DEPRECATED)
    with use_cassette(None, base_url=server.url):
        LLM("m", role="judge").chat("hi", temperature=0)
        LLM("m").chat("hi", max_tokens=9)
        assert server.requests[-1].json["max_completion_tokens"] == 9
        with pytest.raises(ModelError, match="`temperature` is deprecated"):
            LLM("m").chat("hi", temperature=0)


def test_a_limit_that_is_too_high_is_not_dropped(server):
    server.respond = refusing("ok", max_tokens=failure(400, "max_tokens is too large"))
    with use_cassette(None, base_url=server.url), pytest.raises(ModelError, match="too large"):
        LLM("m", role="judge").chat("hi", max_tokens=10**9)


@pytest.mark.usefixtures("hosted")
def test_a_parameter_that_no_provider_has_is_not_called_a_wrong_id(server):
    server.respond = lambda _: NO_ENDPOINTS
    with use_cassette(None), pytest.raises(ModelError, match="often temperature") as caught:
        LLM("a/b").chat("hi", temperature=0)
    assert (caught.value.reason, len(server.requests)) == ("parameter not supported", 1)


def reasoning_model(too_few):
    refuse = refusing(
        None,
        max_tokens=USE_THE_OTHER,
        temperature=DEPRECATED,
        logprobs=failure(403, "You are not allowed to request logprobs from this model"),
    )
    return lambda r: (
        refuse(r) or (too_few if r.json["max_completion_tokens"] < 99 else "**Billing.**")
    )


@pytest.mark.usefixtures("hosted")
@pytest.mark.parametrize(
    ("model", "respond"),
    [
        ("a/b", refusing("bill", provider=NO_ENDPOINTS)),
        ("a/b", refusing("bill", logprobs=failure(400, "Logprobs is not enabled for this model"))),
        ("a/b", reasoning_model(completion("", finish="length"))),
        ("openai:m", reasoning_model(failure(400, "max_output_tokens: expected a value >= 16"))),
    ],
)
def test_decide_gets_a_choice_from_a_model_with_no_probabilities(server, model, respond):
    server.respond = respond
    with use_cassette(None):
        assert LLM(model).decide("hi", TEAM)["team"].choice == "billing"
        first = len(server.requests)
        assert not LLM(model).decide("hi", {"angry": noul("Angry?")})["angry"].answered
    assert len(server.requests) == first + 1


def test_decide_asks_for_fewer_alternatives_before_it_asks_for_none(server):
    too_many = failure(400, "top_logprobs must be at most 5")
    server.respond = lambda request: too_many if request.json["top_logprobs"] > 5 else "bill"
    with use_cassette(None, base_url=server.url):
        assert LLM("m").decide("hi", TEAM)["team"].choice == "billing"


@pytest.mark.usefixtures("hosted")
def test_decide_on_a_retired_model_still_stops_the_run(server):
    server.respond = lambda _: failure(404, "No endpoints found for a/b.")
    with use_cassette(None), pytest.raises(ModelError, match="mistyped or retired"):
        LLM("a/b").decide("hi", TEAM)


class Team(StrEnum):
    BILLING = "billing"


class Described(BaseModel):
    team: Team = Field(description="Who answers")


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


Pet = Annotated[Cat | Dog, Field(discriminator="kind")]


class Owner(BaseModel):
    pet: Pet


class Tree(BaseModel):
    children: list["Tree"]


class Loose(BaseModel):
    anything: Any
    url: AnyUrl
    tags: set[str]


def keys_in(data):
    if isinstance(data, dict):
        yield set(data)
    if isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from keys_in(inner)


@pytest.mark.parametrize(
    ("schema", "value", "parsed", "strict"),
    [
        (Described, {"team": "billing"}, Described(team="billing"), True),
        (Owner, {"pet": {"kind": "dog"}}, Owner(pet=Dog(kind="dog")), True),
        (Tree, {"children": [{"children": []}]}, Tree(children=[Tree(children=[])]), True),
        (list[str], ["é"], ["é"], True),
        (list[Described], [{"team": "billing"}], [Described(team="billing")], True),
        (Pet, {"kind": "cat"}, Cat(kind="cat"), True),
        (Team, "billing", Team.BILLING, True),
        ({"type": "array", "items": {"$ref": "#"}}, [[]], [[]], True),
        (dict[str, int], {"reply_value": 1}, {"reply_value": 1}, False),
        (tuple[int, str], [1, "a"], (1, "a"), False),
        (Loose, v := {"anything": 1, "url": "http://a.test", "tags": []}, Loose(**v), False),
    ],
)
def test_a_schema_goes_out_as_openai_takes_it(ask, server, schema, value, parsed, strict):
    def respond(request):
        sent = request.json["response_format"]["json_schema"]["schema"]
        wrapped = "reply_value" in sent.get("properties", ())
        answer = {"reply_value": value} if wrapped else value
        return json.dumps(answer) if Draft202012Validator(sent).is_valid(answer) else failure(400)

    server.respond = respond
    reply = ask(schema=schema)
    assert (reply.parsed, json.loads(reply.text)) == (parsed, value)
    sent = server.requests[0].json["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]["type"]) == (strict, "object")
    for keys in keys_in(sent["schema"]):
        assert not keys & {"oneOf", "discriminator"}
        assert "$ref" not in keys or len(keys) == 1


def test_a_field_that_is_named_like_a_keyword_is_left_alone(ask, server):
    fields = {"oneOf": {"type": "string"}, "discriminator": {"type": "string"}}
    ask("<<{}>>", schema={"type": "object", "properties": fields})
    sent = server.requests[0].json["response_format"]["json_schema"]["schema"]
    assert sent["properties"] == fields


def test_a_wrapped_reply_is_held_to_the_users_schema(ask):
    with pytest.raises(SchemaMismatch):
        ask('<<{"reply_value": [1]}>>', schema=list[str])


def test_a_format_1_recording_of_a_bare_list_still_replays(tmp_path):
    schema = {"items": {"type": "string"}, "type": "array"}
    asked = {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": False, "schema": schema},
    }
    assert response_format(list[str]) == asked
    request = {
        "model": "m",
        "messages": [{"role": "user", "content": "hi"}],
        "response_format": asked,
    }
    entry = {"kind": "model", "model": "m", "request": request, "response": completion('["a"]')}
    entry |= {"seconds": 1, "recorded_on": "2026-01-01"}
    (tmp_path / "row.json").write_text(json.dumps({"format": 1, "calls": [entry]}))
    with use_cassette(tmp_path / "row.json"):
        assert LLM("m").chat("hi", schema=list[str]).parsed == ["a"]
