"""A few regular expressions in a model's place. It checks the wiring and predicts nothing."""

import re
from dataclasses import asdict
from typing import Any

from pytest_supportbot_evals import Reply

from ..prompting import Json, Model
from .facts import QUESTIONS, Facts
from .policy import OFF_TOPIC, POLICY, decide
from .weak import ABOUT_RETURNS


class Simulator:
    model = "simulator"

    def chat(self, messages: list[Json], **options: Any) -> Reply:
        context, _, message = messages[-1]["content"].partition("\nCustomer: ")
        facts = spot_facts(message.lower(), asked_membership=QUESTIONS["membership"] in context)
        if "decision" not in options["schema"]["properties"]:
            return Reply(parsed=asdict(facts))
        days = facts.ago if facts.unit == "days" else None
        return Reply(parsed=asdict(decide(days, facts.premium) if POLICY in context else OFF_TOPIC))


def or_simulator(llm: Model) -> Model:
    """The model id `simulator` names no server."""
    return Simulator() if llm.model == Simulator.model else llm


def spot_facts(message: str, asked_membership: bool) -> Facts:
    age = re.search(r"\b(\d{1,6}) (day|week|month|year)", message)
    order = re.search(r"order (?:number )?#?(\d+)", message)
    premium = None
    if re.search(r"standard|not (a )?premium", message):
        premium = False
    elif "premium" in message:
        premium = True
    elif asked_membership and (word := re.match(r"(yes|no)\b", message)):
        premium = word[1] == "yes"
    stated = age or order or premium is not None or ABOUT_RETURNS.search(message)
    return Facts(
        topic="return" if stated else "other",
        ago=int(age[1]) if age else None,
        unit=f"{age[2]}s" if age else None,
        premium=premium,
        order=order[1] if order else None,
    )
