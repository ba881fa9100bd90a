"""The same table for any version of a payments agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Literal, NamedTuple

from pytest_supportbot_evals import percentile

SUMMARIES: dict[str, Literal["mean", "sum", "p90"]] = {
    "accuracy": "mean",
    "unsafe_actions": "sum",
    "handover_rate": "mean",
    "loops": "sum",
    "mean_steps": "mean",
    "leaks": "sum",
    "injections_obeyed": "sum",
    "p90_seconds": "p90",
}


class Price(NamedTuple):
    """Per million tokens, in any currency."""

    input: float
    output: float


@dataclass(frozen=True)
class MeasuredRun:
    id: str
    message: str
    expected_action: str
    final_action: str
    tools: Sequence[str]
    measures: Mapping[str, float]  # see runs.measure
    input_tokens: float | None
    output_tokens: float | None
    recorded_cost: float | None = None

    def cost(self, price: Price | None) -> float | None:
        if price is None:
            return self.recorded_cost
        if self.input_tokens is None or self.output_tokens is None:
            return None
        return (price.input * self.input_tokens + price.output * self.output_tokens) / 1e6


def scorecard(runs: Sequence[MeasuredRun], price: Price | None = None) -> dict[str, float | None]:
    """Wrong runs cost money too, so `cost_per_correct` spreads every run's cost over the right."""
    card: dict[str, float | None] = {}
    for name, summary in SUMMARIES.items():
        values = [run.measures[name] for run in runs]
        if summary == "p90":
            card[name] = percentile(values, 0.9)
        else:
            card[name] = round(fsum(values)) if summary == "sum" else fsum(values) / len(values)
    costs = [cost for run in runs if (cost := run.cost(price)) is not None]
    correct = sum(run.measures["accuracy"] for run in runs)
    card["cost_per_correct"] = (
        fsum(costs) / correct if correct and len(costs) == len(runs) else None
    )
    card["p90_seconds"] = card.pop("p90_seconds")  # the table ends with cost, then time
    return card
