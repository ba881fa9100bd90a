from dataclasses import asdict

import pytest

from supportbot.returns.facts import Facts
from supportbot.returns.policy import OFF_TOPIC, Answer, decide
from supportbot.returns.simulator import Simulator
from supportbot.returns.stateful import StatefulBot
from supportbot.returns.weak import WeakBot
from supportbot.returns.wording import text_agrees
from tests.supportbot.mock_models import Scripted


def decisions(*facts):
    bot = StatefulBot(Scripted(*map(asdict, facts)))
    return [bot.respond("a message").decision for _ in facts]


@pytest.mark.parametrize(
    ("days", "unknown", "standard", "premium"),
    [
        (None, "ask_days", "ask_days", "ask_days"),
        (0, "eligible", "eligible", "eligible"),
        (30, "eligible", "eligible", "eligible"),
        (31, "ask_membership", "ineligible", "eligible"),
        (60, "ask_membership", "ineligible", "eligible"),
        (61, "ineligible", "ineligible", "ineligible"),
    ],
)
def test_both_limits_are_inclusive(days, unknown, standard, premium):
    answers = [decide(days, member) for member in (None, False, True)]
    assert [answer.decision for answer in answers] == [unknown, standard, premium]
    assert all(map(text_agrees, [*answers, OFF_TOPIC]))


@pytest.mark.parametrize(
    ("pending", "decision", "days", "order"),
    [
        ("days", "eligible", 29, None),
        ("order", "ask_days", None, "29"),
        (None, "no_context", None, None),
    ],
)
def test_a_bare_number_means_what_the_pending_question_makes_it_mean(
    pending, decision, days, order
):
    bot = StatefulBot(Scripted(), pending)
    assert (bot.respond(" 29 ").decision, bot.days, bot.order) == (decision, days, order)


def test_a_number_is_no_answer_about_membership():
    bot = StatefulBot(Scripted(), "membership", days=45)
    assert (bot.respond("29").decision, bot.days) == ("ask_membership", 45)


@pytest.mark.parametrize(
    ("ago", "unit", "decision"),
    [
        (4, "weeks", "eligible"),
        (9, "weeks", "ineligible"),
        (1, "months", "ask_days"),
        (3, "months", "ineligible"),
        (-5, "days", "ask_days"),
    ],
)
def test_code_converts_units(ago, unit, decision):
    assert decisions(Facts(ago=ago, unit=unit)) == [decision]


def test_a_correction_replaces_the_fact():
    assert decisions(Facts(ago=40, premium=True), Facts(premium=False), Facts(ago=4)) == [
        "eligible",
        "ineligible",
        "eligible",
    ]


def test_a_change_of_topic_leaves_the_state_alone():
    assert decisions(Facts(ago=40), Facts("other", ago=3), Facts("other", premium=False)) == [
        "ask_membership",
        "no_context",
        "ineligible",
    ]


def test_another_order_does_not_inherit_the_days():
    assert decisions(Facts(ago=5, order="1"), Facts(order="2")) == ["eligible", "ask_days"]


def test_the_weak_bot_shows_the_model_neither_history_nor_policy_for_a_follow_up():
    model = Scripted({"decision": "ask_days", "text": "When?"})
    bot = WeakBot(model)
    bot.respond("Can I return my kazoo?")
    bot.respond("29")
    assert "kazoo" not in str(model.requests[1])
    assert model.requests[1][-1]["content"] == "Policy: none found\nCustomer: 29"


@pytest.mark.parametrize(("design", "last"), [(StatefulBot, "eligible"), (WeakBot, "no_context")])
def test_the_simulator_drives_both_designs(design, last):
    bot = design(Simulator())
    assert bot.respond("Can I return it after 45 days?").decision == "ask_membership"
    assert bot.respond("yes").decision == last


@pytest.mark.parametrize(
    ("decision", "text", "agrees"),
    [
        ("eligible", "Yes, you can still return it.", True),
        ("eligible", "Sorry, you can’t return it.", False),
        ("eligible", "Yes, but the return window has passed.", False),
        ("eligible", "Are you a premium member?", False),
        ("eligible", "Thanks for writing.", False),
        ("ineligible", "It is not eligible for a return.", True),
        ("ineligible", "You can return it.", False),
        ("ask_days", "When did you buy it?", True),
        ("ask_days", "Did you upgrade to a premium membership?", False),
        ("ask_membership", "Please tell me whether you are a member.", True),
        ("no_context", "You can return it.", False),
        ("no_context", "", False),
    ],
)
def test_a_text_must_say_what_was_decided(decision, text, agrees):
    assert text_agrees(Answer(decision, text)) is agrees
