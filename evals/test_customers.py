import pytest

from evals.local_models import GRANITE, SMOLLM3
from pytest_supportbot_evals import Score, check, contains, exact_match
from supportbot.returns.simulator import or_simulator
from supportbot.returns.variants import BOTS
from supportbot.returns.wording import text_agrees


@pytest.mark.golden("datasets/customers.jsonl", baseline=True, models=[GRANITE], customer=SMOLLM3)
@pytest.mark.parametrize("design", BOTS)
def test_customers(case, llm, customer, design):
    bot, heard, decisions = BOTS[design](or_simulator(llm)), [], []

    def respond(message):
        heard.append(message)
        answer = bot.respond(message)
        if answer.decision in ("eligible", "ineligible"):
            decisions.append((answer, " ".join(heard)))
        return answer.text

    membership = "a premium member" if case["premium"] else "not a premium member"
    customer(
        respond,
        case.input,
        facts=f"I bought it {case['days']} days ago. I am {membership}.",
        persona=case["persona"],
        opening=case["opening"],
        max_turns=4,
    )

    due = "eligible" if case["days"] <= (60 if case["premium"] else 30) else "ineligible"
    final, told = decisions[-1] if decisions else (None, "")
    check(exact_match(final.decision if final else "undecided", due), name="decision")
    if final:
        # A right decision may still be a guess, or come with a text that says the opposite.
        check(contains(told, f"{case['days']} days"), name="informed")
        agrees = Score(text_agrees(final), "text does not say what was decided", output=final)
        check(agrees, name="wording")
