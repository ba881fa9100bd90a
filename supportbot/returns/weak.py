"""The weak design: it forgets the conversation, and leaves the decision to the model."""

import re

from ..prompting import Model, conversation, object_schema
from .policy import DECISIONS, POLICY, Answer

ABOUT_RETURNS = re.compile(r"return|refund|(send|bring|take) .*back", re.IGNORECASE)
SCHEMA = object_schema(
    {"decision": {"type": "string", "enum": DECISIONS}, "text": {"type": "string"}}
)
INSTRUCTIONS = """\
Answer the customer from the policy given, in JSON: a decision and one short sentence.
decision: eligible, ineligible, ask_days (purchase date unknown), ask_membership (it depends on \
membership), or no_context (no policy was found)."""


def retrieve(message: str) -> str:
    return POLICY if ABOUT_RETURNS.search(message) else "none found"


def question(message: str) -> str:
    return f"Policy: {retrieve(message)}\nCustomer: {message}"


EXAMPLES = [
    (question(message), {"decision": decision, "text": text})
    for message, decision, text in [
        ("Can I return a mug from 5 days ago?", "eligible", "Yes, you can return it."),
        ("Do you sell gift cards?", "no_context", "Sorry, I only help with returns."),
        ("I need to return a hat.", "ask_days", "How many days ago did you buy it?"),
        ("Is a return possible after 100 days?", "ineligible", "No, you cannot return it."),
    ]
]


class WeakBot:
    def __init__(self, llm: Model, pending: str | None = None) -> None:
        """`pending` is dropped like the rest of the history: that is the fault on show."""
        self.llm = llm

    def respond(self, message: str) -> Answer:
        messages = conversation(INSTRUCTIONS, EXAMPLES, question(message))
        return Answer(**self.llm.chat(messages, schema=SCHEMA, temperature=0, max_tokens=80).parsed)
