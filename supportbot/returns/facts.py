"""What one message states. The model reads it, and judges nothing."""

import re
from dataclasses import asdict, dataclass

from ..prompting import Json, Model, conversation, object_schema

QUESTIONS = {
    "days": "How many days ago did you buy it?",
    "membership": "Are you a premium member?",
    "order": "What is your order number?",
}
BARE_NUMBER = re.compile(r"#?(\d{1,12})\.?")


@dataclass(frozen=True)
class Facts:
    topic: str = "return"
    ago: int | None = None
    unit: str | None = None
    premium: bool | None = None
    order: str | None = None

    def answer(self, pending: str | None) -> bool:
        stated = {"days": self.ago, "membership": self.premium, "order": self.order}
        return pending is not None and stated[pending] is not None


SCHEMA = object_schema(
    {
        "topic": {"type": "string", "enum": ["return", "other"]},
        "ago": {"type": ["integer", "null"]},
        "unit": {"enum": ["days", "weeks", "months", "years", None]},
        "premium": {"type": ["boolean", "null"]},
        "order": {"type": ["string", "null"]},
    }
)
INSTRUCTIONS = """\
Copy what the customer states into JSON. Use null for anything not stated. Never guess.
topic: "return" if it is about returning an item or answers our question, else "other"
ago, unit: how long ago they bought it
premium: whether they are a premium member
order: their order number"""


def exchange(pending: str | None, message: str) -> str:
    return f"We asked: {QUESTIONS[pending] if pending else 'How can I help?'}\nCustomer: {message}"


EXAMPLES: list[tuple[str, Json]] = [
    (exchange(pending, message), asdict(facts))
    for pending, message, facts in [
        (None, "I need to return a hat from order 77.", Facts(order="77")),
        ("days", "three weeks", Facts(ago=3, unit="weeks")),
        ("membership", "Nope", Facts(premium=False)),
        ("days", "Do you sell gift cards?", Facts(topic="other")),
        (None, "Sorry, 12 days, not 8. I have premium.", Facts(ago=12, unit="days", premium=True)),
        (None, "Can I send back a mug bought 50 days ago?", Facts(ago=50, unit="days")),
    ]
]


def read_facts(llm: Model, pending: str | None, message: str) -> Facts:
    if bare := BARE_NUMBER.fullmatch(message.strip()):
        return bare_number(pending, bare[1])
    messages = conversation(INSTRUCTIONS, EXAMPLES, exchange(pending, message))
    return Facts(**llm.chat(messages, schema=SCHEMA, temperature=0, max_tokens=80).parsed)


def bare_number(pending: str | None, digits: str) -> Facts:
    """It means what the pending question makes it mean, so no model is asked to guess."""
    if pending == "days":
        return Facts(ago=int(digits), unit="days")
    if pending == "order":
        return Facts(order=digits)
    return Facts() if pending else Facts(topic="other")
