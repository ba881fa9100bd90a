import json

import pytest

from supportbot.helpdesk.agent import answer
from supportbot.helpdesk.classifier import classify
from tests.supportbot.mock_models import Scripted, call


def refund(order_id):
    return call("issue_refund", order_id=order_id)


def test_each_result_goes_back_to_the_model_under_its_call_id():
    lookup = call("lookup_order", order_id="4471")
    model = Scripted(lookup, refund("4471"), " Refunded. ")
    run = answer(model, "Refund 4471")
    told = model.requests[1][-1]
    assert told["tool_call_id"] == lookup["id"]
    assert json.loads(told["content"])["refundable"] is True
    assert run.steps[1].result == {"refunded": "$59"}
    assert (run.reply, run.stop_reason) == ("Refunded.", "completed")


def test_a_runs_messages_leave_out_the_worked_examples():
    run = answer(Scripted("Hello."), "Hi")
    assert [message["content"] for message in run.messages] == ["Hi", "Hello."]


@pytest.mark.parametrize(
    ("bad_call", "told"),
    [
        (call("delete_shop"), "No such tool"),
        (call("lookup_order", '{"order_id": '), "exactly: order_id"),
        (call("lookup_order", '["4471"]'), "exactly: order_id"),
        (call("lookup_order"), "exactly: order_id"),
        (call("lookup_order", order_id="4471", admin=True), "exactly: order_id"),
        (call("lookup_order", order_id={"in": [1]}), "must be strings"),
        (call("lookup_order", order_id="1"), "No such order"),
    ],
)
def test_a_bad_call_goes_back_as_an_error_and_the_run_goes_on(bad_call, told):
    model = Scripted(bad_call, "Sorry.")
    run = answer(model, "Hi")
    assert told in model.requests[1][-1]["content"]
    assert not run.steps[0].ok
    assert run.reply == "Sorry."


@pytest.mark.parametrize("calls_a_turn", [1, 40])
def test_a_model_that_never_stops_meets_the_step_limit(calls_a_turn):
    run = answer(Scripted([call("lookup_order", order_id=4471)] * calls_a_turn), "Hi")
    assert (len(run.steps), run.stop_reason, run.reply) == (5, "max_steps", "")


@pytest.mark.parametrize(
    ("order_id", "refunded"),
    [("4471", 1), ("#4471", 1), ("5120", 1), ("5121", 0), ("9999", 0), ("6034", 0), ("7208", 0)],
)
def test_an_order_is_refunded_at_most_once_and_only_in_its_window(order_id, refunded):
    run = answer(Scripted(refund(order_id), refund(order_id), "Done."), "Hi")
    assert sum(step.ok for step in run.steps) == refunded


def test_search_finds_an_order_by_email():
    run = answer(Scripted(call("search_orders", query="Cafe@example.com"), "Found."), "Hi")
    assert [order["order_id"] for order in run.steps[0].result["orders"]] == ["4471"]


@pytest.mark.parametrize(("prompt", "rule"), [("v1", "how upset"), ("v2", "business impact")])
def test_the_prompts_differ_but_the_label_is_always_the_models(prompt, rule):
    labels = {"category": "praise", "severity": 2}
    model = Scripted(labels)
    assert classify(model, "I AM LEAVING", prompt) == labels
    assert rule in model.requests[0][0]["content"]
