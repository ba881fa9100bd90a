import json
import re

import pytest

from pytest_supportbot_evals import EvalError, Reply, use_cassette
from pytest_supportbot_evals.scoring.customer import Customer
from tests.support.server import completion, failure


def says(message, done=False):
    return json.dumps({"message": message, "done": done})


def talk(server, script, bot=str.upper, **options):
    replies = iter(script)
    server.respond = lambda request: next(replies)
    with use_cassette(None, base_url=server.url) as session:
        chat = Customer("c", session)(bot, "Get a refund.", **options)
    return [message["content"] for message in chat.messages], chat.ended


@pytest.mark.parametrize(
    ("script", "options", "texts", "ended"),
    [
        ([says("a"), says("go", done=True)], {}, ["a", "A", "go", "GO"], "done"),
        ([says("a"), says("", done=True)], {}, ["a", "A"], "done"),
        ([says("a"), says("b")], {"max_turns": 2}, ["a", "A", "b", "B"], "max_turns"),
        ([says("a", done=True)], {"max_turns": 1}, ["a", "A"], "done"),
        ([says("b", done=True)], {"opening": "hi"}, ["hi", "HI", "b", "B"], "done"),
        ([], {"opening": "hi", "max_turns": 1}, ["hi", "HI"], "max_turns"),
        ([says("a", done=True)], {"opening": ""}, ["a", "A"], "done"),
        ([f"<think>hm</think>```json\n{says('a', 'True')}\n```"], {}, ["a", "A"], "done"),
    ],
)
def test_every_message_reaches_the_bot_and_no_call_is_wasted(server, script, options, texts, ended):
    assert talk(server, script, **options) == (texts, ended)
    assert len(server.requests) == len(script)


def test_the_customer_sees_its_brief_and_the_conversation_from_its_own_side(server):
    script = [says("a"), says("b"), says("", done=True)]
    answers = iter([Reply("Which order?"), None])
    talk(server, script, lambda _: next(answers), facts={"order": 4471}, persona="Curt.", seed=3)
    request = server.requests[-1].json
    system, *turns = request["messages"]
    assert all(text in system["content"] for text in ("Get a refund.", "4471", "Curt."))
    assert [each["role"] for each in turns] == ["user", "assistant", "user", "assistant", "user"]
    assert [each["content"] for each in turns[2::2]] == [
        "Which order?",
        "(The agent did not reply.)",
    ]
    assert (request["seed"], request["temperature"] > 0) == (3, True)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I want a refund.", "customer gave no message"),
        (says(""), "customer gave no message"),
        (says("", done=True), "customer gave no message"),
        (says("a", done="maybe"), "customer gave no message"),
        (says("a") + says("b"), "customer gave no message"),
        (completion('{"message": "I', finish="length"), "customer cut off at the token limit"),
        (failure(400), "customer: .*400"),
    ],
)
def test_a_customer_that_cannot_start_is_an_error(server, reply, reason):
    with pytest.raises(EvalError) as raised:
        talk(server, [reply])
    assert re.fullmatch(reason, raised.value.reason)


async def async_bot(message):
    return message


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"bot": async_bot}, "await customer.acall"),
        ({"bot": iter}, "returns the text"),
        ({"max_turns": 0}, "max_turns"),
    ],
)
def test_a_mistake_in_the_test_is_explained(server, options, advice):
    with pytest.raises(EvalError, match=advice):
        talk(server, [says("a")], **options)


def customer_and_bot(request):
    if request.json["model"] == "m":
        return "Refunded." if "4471" in request.prompt else "Which order?"
    if request.prompt == "Which order?":
        return says("It is 4471.", done=True)
    return says("Refund, please.")


def test_conversations_replay_and_are_costed_apart(project, server):
    project.test("""
        ROWS = [{"id": "a", "input": "Get a refund.", "expected": "SECRET"}]

        @pytest.mark.golden(ROWS, customer="c")
        def test_sync(case, llm, customer):
            chat = customer(llm.chat, case.input, facts={"order": 4471})
            assert exact_match(chat.messages[-1]["content"], "Refunded.")

        @pytest.mark.golden(ROWS, customer="c", min_pass_rate=0)
        async def test_async(case, llm, customer):
            chat = await customer.acall(llm.achat, case.input)
            assert Score(chat.ended == "max_turns", "left early")
    """)
    server.respond = customer_and_bot
    project.record("--eval-repeat=2")
    assert not any(b"SECRET" in request.body for request in server.requests)
    run = project.replay("--eval-repeat=2")
    assert (run.code, run.counts) == (0, (2, 2, 0))
    assert run.record["suites"][0]["pass_hat_k"] == [1, 1]
    case = run.record["cases"][-1]
    assert (case["calls"], case["customer_calls"], case["judge_calls"]) == (2, 2, 0)
    assert (case["cost"], case["customer_cost"]) == (0.002, 0.002)
    assert [each["content"] for each in case["conversation"]][2:] == ["It is 4471.", "Refunded."]
    assert case["reasons"] == ["left early"]  # with no turn, since their number varies

    other = project.replay("--eval-customer=other", "-k", "test_sync")
    assert other.cases["a"]["reason"] == "not recorded"
    assert "--eval-customer=other" in other.cases["a"]["detail"]


def test_the_customers_failure_is_an_error_even_if_caught_and_record_asks_again(project, server):
    project.test("""
        @pytest.mark.golden([{"id": "a", "input": "Get a refund."}], min_pass_rate=0)
        def test_caught(case, customer):
            try:
                customer(str.upper, case.input)
            except Exception:
                assert False

        @pytest.mark.golden([{"id": "bare", "input": "Get a refund."}])
        def test_asserts_nothing(case, customer):
            assert customer(str.upper, case.input, opening="Hi", max_turns=1)
    """)
    assert "--eval-customer=ID" in project.live().out
    project.ini("eval_customer = c")
    server.respond = lambda request: "As an AI, no."
    for run in (project.record(), project.replay()):
        assert run.counts == (0, 0, 2)
        assert run.cases["a"]["reason"] == "customer gave no message"
    server.respond = lambda request: says("Bye.", done=True)
    assert project.record().cases["a"]["outcome"] == "pass"
