"""The returns policy, and the shape of an answer."""

from dataclasses import dataclass
from typing import Literal, get_args

STANDARD_DAYS = 30
PREMIUM_DAYS = 60
POLICY = (
    f"Items can be returned up to and including day {STANDARD_DAYS} after purchase, "
    f"or day {PREMIUM_DAYS} for premium members."
)

Decision = Literal["eligible", "ineligible", "ask_days", "ask_membership", "no_context"]
DECISIONS = list(get_args(Decision))


@dataclass(frozen=True)
class Answer:
    decision: Decision
    text: str


OFF_TOPIC = Answer("no_context", "Sorry, I only help with returns.")


def decide(days: int | None, premium: bool | None) -> Answer:
    """Asks only for a fact that can change the decision."""
    if days is None:
        return Answer("ask_days", "How many days ago did you buy it?")
    if STANDARD_DAYS < days <= PREMIUM_DAYS and premium is None:
        return Answer("ask_membership", "Are you a premium member?")
    limit = PREMIUM_DAYS if premium else STANDARD_DAYS
    if days <= limit:
        return Answer("eligible", f"You can return it: day {days} is within {limit} days.")
    if days > PREMIUM_DAYS:
        limit = PREMIUM_DAYS
    return Answer("ineligible", f"Sorry, you cannot return it: day {days} is past {limit} days.")
