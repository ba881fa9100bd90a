"""Typed questions and their answers, as the Decisions API has them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.errors import EvalError
from ..providers.fields import Json, amount, section
from ..providers.reply import Tokens

Question = Mapping[str, Any]


def choice(instructions: str, criteria: Mapping[str, str]) -> Json:
    """Pick one option. `criteria` describes each, and their order reaches the model."""
    return {"type": "choice", "instructions": instructions, "criteria": dict(criteria)}


def noul(instructions: str, criteria: Mapping[str, str] | None = None) -> Json:
    """How likely is it that this holds? `criteria` may describe "true" and "false"."""
    question: Json = {"type": "noul", "instructions": instructions}
    return question | {"criteria": dict(criteria)} if criteria else question


def score(instructions: str, criteria: Sequence[str]) -> Json:
    """Place it among levels, which are numbered from 0."""
    return {"type": "score", "instructions": instructions, "criteria": list(criteria)}


@dataclass(frozen=True)
class Answer:
    """What the model did not give is None."""

    choice: str | None = None
    noul: float | None = None
    score: float | None = None
    probabilities: dict[str, float] | None = None
    confidence: float | None = None

    @property
    def answered(self) -> bool:
        return (self.choice, self.noul, self.score) != (None, None, None)


@dataclass(frozen=True)
class Decision:
    answers: dict[str, Answer]
    usage: Tokens
    cost: float | None

    def __getitem__(self, name: str) -> Answer:
        return self.answers[name]


def options_of(name: str, question: Question) -> list[str]:
    kind, criteria = question.get("type"), question.get("criteria") or ()
    if kind == "noul":
        return ["true", "false"]
    if kind not in ("choice", "score") or len(criteria) < 2:
        raise EvalError(
            f"Question {name!r} must be a noul, or a choice or score with two or more criteria.",
            reason="bad question",
        )
    return [str(key) for key in (criteria if kind == "choice" else range(len(criteria)))]


def read_answer(name: str, question: Question, body: Json) -> Answer:
    """A refusal, a missing answer, another type or an impossible value is "not answered"."""
    given, kind = section(body["answers"], name), question["type"]
    options, value = options_of(name, question), given.get(kind)
    if kind == "choice":
        possible = value in options
    else:
        possible = (number := amount(value)) is not None and number <= len(options) - 1
    if given.get("type") != kind or not possible:
        return Answer()
    shares = section(given, "probabilities")
    known = {option: float(p) for option, p in shares.items() if amount(p) is not None}
    fields: Json = {kind: value if kind == "choice" else float(given[kind])}
    return Answer(**fields, probabilities=known or None, confidence=amount(given.get("confidence")))
