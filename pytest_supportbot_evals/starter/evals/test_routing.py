"""A starter eval. `pytest` replays its recorded answers, so it needs no key and no model.

To make it yours, edit the rows, put your application in place of `route`, and run:

    pytest --eval-mode=record --eval-model=openai:gpt-5.4-mini --snapshot-update
"""

import pytest

from pytest_supportbot_evals import exact_match

PROMPT = """Route the customer's message to one team.
billing: charges, invoices and refunds.
shipping: where a parcel is, and when it arrives.
account: signing in, passwords and personal details."""

EXAMPLES = {
    "When will my order be delivered?": "shipping",
    "I am locked out and cannot sign in.": "account",
    "Why is there an extra charge on my bill?": "billing",
}

SCHEMA = {
    "type": "object",
    "properties": {"team": {"type": "string", "enum": ["billing", "shipping", "account"]}},
    "required": ["team"],
    "additionalProperties": False,
}


def route(llm, message):
    messages = [{"role": "system", "content": PROMPT}]
    for example, team in EXAMPLES.items():
        messages.append({"role": "user", "content": example})
        messages.append({"role": "assistant", "content": f'{{"team": "{team}"}}'})
    messages.append({"role": "user", "content": message})
    return llm.chat(messages, schema=SCHEMA, temperature=0).parsed["team"]


# One test for each row. The baseline tolerates the misses accepted with --snapshot-update.
@pytest.mark.golden("routing.jsonl", models=["ollama:smollm2:1.7b"], baseline=True)
def test_routing(case, llm):
    assert exact_match(route(llm, case.input), case.expected)
