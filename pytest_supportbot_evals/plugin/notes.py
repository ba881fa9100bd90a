"""What a reader should know of a run, beside its figures."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from ..core.wording import counted
from ..recording.track import CONFLICTED
from .entry import SETTINGS
from .options import command

if TYPE_CHECKING:
    from ..core.record import CaseResult


def run_notes(config: pytest.Config, cases: list[CaseResult], unpriced_calls: int) -> Iterator[str]:
    settings = config.stash[SETTINGS]
    if unpriced_calls and settings.budget is None:
        yield "A model has no known price. To see what it costs, add it to eval_prices."
    elif unpriced_calls:
        yield (
            f"The budget cannot be enforced, because {counted(unpriced_calls, 'call')} had no "
            "known price. Add the model to eval_prices."
        )
    if conflicted := [case["test"] for case in cases if case["reason"] == CONFLICTED]:
        record = command(config, list(dict.fromkeys(conflicted)), "record")
        yield f"To mend the cassettes that have merge conflicts, run: {record}"
    for suite, model in dict.fromkeys(self_judged(cases)):
        yield f"{suite}: the judge {model} is also the model under test, and may favour itself."


def self_judged(cases: list[CaseResult]) -> Iterator[tuple[str, str]]:
    for case in cases:
        if case["judge_calls"]:
            tested = {
                bare(model) for model in (case["model"], *case.get("called_models", ())) if model
            }
            for score in case["scores"]:
                jury = score["judgement"]["jury"] if "judgement" in score else []
                yield from ((case["suite"], juror) for juror in jury if bare(juror) in tested)


def bare(model: str) -> str:
    """A model's name without the route to it."""
    return model.removeprefix("ollama:").removeprefix("openai:").rpartition("/")[2]
