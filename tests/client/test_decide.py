import asyncio
import math

import pytest

from pytest_supportbot_evals import LLM, Answer, Blocked, choice, noul, score, use_cassette
from tests.support.server import completion

JEV = "typesafe/jev-1.13"
QUESTIONS = {
    "team": choice("Who handles it?", {"billing": "Money", "shipping": "Parcels"}),
    "angry": noul("Is the writer angry?"),
    "urgency": score("How urgent?", ["Later", "Soon", "Now"]),
}
ANSWERS = {
    "team": {"type": "choice", "choice": "billing", "probabilities": {"billing": 1, "shipping": 0}},
    "angry": {"type": "noul", "noul": 0},
    "urgency": {"type": "score", "score": 1.2, "confidence": 0.7},
}


def likely(**chances):
    alternatives = [
        {"token": t.replace("_", " "), "logprob": math.log(p)} for t, p in chances.items()
    ]
    reply = completion(alternatives[0]["token"], finish="length")
    reply["choices"][0]["logprobs"] = {"content": [{"top_logprobs": alternatives}]}
    return reply


MISSHAPEN = [{"content": [None]}, {"content": [{"top_logprobs": [{"token": "yes"}]}]}]


def with_logprobs(logprobs):
    reply = completion("yes")
    reply["choices"][0]["logprobs"] = logprobs
    return reply


@pytest.mark.usefixtures("hosted")
def test_a_decision_model_is_asked_through_its_own_api(server):
    server.respond = lambda _: {"answers": ANSWERS, "usage": {"input_tokens": 9, "cost": 0.5}}
    with use_cassette(None):
        decision = asyncio.run(LLM(JEV).adecide({"ticket": "hi"}, QUESTIONS))
    (request,) = server.requests
    assert request.path == "/api/alpha/decisions"
    assert request.json == {"model": JEV, "state": {"ticket": "hi"}, "questions": QUESTIONS}
    assert decision.answers == {
        "team": Answer(choice="billing", probabilities={"billing": 1, "shipping": 0}),
        "angry": Answer(noul=0),
        "urgency": Answer(score=1.2, confidence=0.7),
    }
    assert (decision["angry"].answered, decision.cost) == (True, 0.5)


@pytest.mark.parametrize("given", [{"type": "refusal"}, None, {"type": "noul", "noul": 7}])
def test_what_was_not_answered_is_no_no_and_is_asked_again_by_record(tmp_path, server, given):
    replies = [{"answers": ANSWERS | {"angry": given}}, {"answers": ANSWERS}]
    server.respond = lambda _: replies.pop(0)
    heard = []
    for mode in ("record", "replay", "record", "record"):
        with use_cassette(tmp_path / "row.json", mode=mode, base_url=server.url):
            heard.append(LLM(JEV).decide("hi", QUESTIONS)["angry"].noul)
    assert heard == [None, None, 0, 0]
    assert [request.path for request in server.requests] == ["/v1/systemone"] * 2


def test_the_order_of_options_is_part_of_the_request(tmp_path, server):
    server.respond = lambda _: {"answers": ANSWERS}
    with use_cassette(tmp_path / "row.json", mode="record", base_url=server.url):
        LLM(JEV).decide("hi", {"team": choice("Who?", {"a": "", "b": ""})})
    with use_cassette(tmp_path / "row.json"), pytest.raises(Blocked):
        LLM(JEV).decide("hi", {"team": choice("Who?", {"b": "", "a": ""})})


def test_a_chat_model_answers_from_its_token_probabilities(server):
    replies = [likely(bill=0.5, _Billing=0.1, ship=0.2, The=0.2), likely(No=0.6, yes=0.2)]
    replies.append(likely(**{"2": 0.5, "1": 0.5}))
    server.respond = lambda _: replies.pop(0)
    with use_cassette(None, base_url=server.url):
        decision = LLM("m").decide("hi", QUESTIONS, examples=[("grr", {"angry": True})])
    assert decision["team"].probabilities == pytest.approx({"billing": 0.75, "shipping": 0.25})
    assert decision["angry"].noul == pytest.approx(0.25)
    assert decision["urgency"].score == pytest.approx(1.5)
    assert {"role": "assistant", "content": "yes"} in server.requests[1].json["messages"]


@pytest.mark.parametrize(
    "reply", [completion("yes"), likely(Sorry=0.9, yes=0.01), *map(with_logprobs, MISSHAPEN)]
)
def test_no_probability_is_invented(server, reply):
    server.respond = lambda _: reply
    with use_cassette(None, base_url=server.url):
        assert not LLM("m").decide("hi", {"angry": QUESTIONS["angry"]})["angry"].answered
