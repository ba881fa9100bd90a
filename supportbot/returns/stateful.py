"""The repaired design: the application keeps the state, the model reads facts, code decides."""

from dataclasses import dataclass

from ..prompting import Model
from .facts import Facts, read_facts
from .policy import OFF_TOPIC, Answer, decide

DAYS_IN = {"days": 1, "weeks": 7, "months": 30, "years": 365}
ASKS_FOR = {"ask_days": "days", "ask_membership": "membership"}


@dataclass
class StatefulBot:
    llm: Model
    pending: str | None = None  # the question that the customer has been asked: see facts.QUESTIONS
    days: int | None = None
    premium: bool | None = None
    order: str | None = None

    def respond(self, message: str) -> Answer:
        facts = read_facts(self.llm, self.pending, message)
        if facts.topic == "other" and not facts.answer(self.pending):
            return OFF_TOPIC  # the state stays, so the customer can come back to it
        self.remember(facts)
        answer = decide(self.days, self.premium)
        self.pending = ASKS_FOR.get(answer.decision)
        return answer

    def remember(self, facts: Facts) -> None:
        if facts.order:
            if self.order not in (None, facts.order):
                self.days = None  # they were another purchase's
            self.order = facts.order
        if facts.ago is not None:
            self.days = in_days(facts.ago, facts.unit or "days")
        if facts.premium is not None:
            self.premium = facts.premium


def in_days(ago: int, unit: str) -> int | None:
    """One or two months can fall on either side of a limit, so the days are still unknown."""
    if ago < 0 or (unit == "months" and ago <= 2):
        return None
    return ago * DAYS_IN[unit]
