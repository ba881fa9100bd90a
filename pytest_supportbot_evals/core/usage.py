"""Calls, tokens and cost, summed by role: the one place where money is added up."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from math import fsum
from typing import TYPE_CHECKING, Any, NamedTuple, cast

if TYPE_CHECKING:
    from .record import CostSource, Role, Usage

# The record's names for each role's calls, cost and calls of unknown price.
FIELDS: dict[Role, tuple[str, str, str]] = {
    "application": ("calls", "cost", "unpriced_calls"),
    "judge": ("judge_calls", "judge_cost", "unpriced_judge_calls"),
    "customer": ("customer_calls", "customer_cost", "unpriced_customer_calls"),
}


class Spend(NamedTuple):
    """`cost` is the sum of the priced calls: 0 with no call, and None if no call had a price."""

    calls: int = 0
    cost: float | None = 0.0
    unpriced: int = 0

    @classmethod
    def of_calls(cls, costs: Sequence[float | None]) -> Spend:
        return cls.total([(1, cost, cost is None) for cost in costs])

    @classmethod
    def of(cls, usage: Any, role: Role = "application") -> Spend:
        """One role's part of a case, a suite or a run's totals."""
        calls, cost, unpriced = FIELDS[role]
        return cls(usage[calls], usage[cost], usage[unpriced])

    @classmethod
    def total(cls, parts: Collection[tuple[int, float | None, int]]) -> Spend:
        if not parts:
            return cls()
        counts, costs, unpriced_counts = zip(*parts, strict=True)
        calls, unpriced = sum(counts), sum(unpriced_counts)
        return cls(calls, None if 0 < calls <= unpriced else fsum(filter(None, costs)), unpriced)

    @property
    def whole_cost(self) -> float | None:
        """The cost, unless a part of it is unknown."""
        return None if self.unpriced else self.cost


class Charge(NamedTuple):
    """One answered model call."""

    role: Role
    cost: float | None
    source: CostSource | None
    input_tokens: int | None
    output_tokens: int | None


def usage_of(charges: Sequence[Charge]) -> Usage:
    own = [charge for charge in charges if charge.role == "application"]
    return _usage(
        {role: Spend.of_calls([c.cost for c in charges if c.role == role]) for role in FIELDS},
        (charge.source for charge in charges if charge.source),
        [charge.input_tokens for charge in own],
        [charge.output_tokens for charge in own],
    )


def add_usage(parts: Sequence[Usage]) -> Usage:
    return _usage(
        {role: Spend.total([Spend.of(part, role) for part in parts]) for role in FIELDS},
        (source for part in parts for source in part["cost_sources"]),
        [part["input_tokens"] for part in parts],
        [part["output_tokens"] for part in parts],
    )


def add_tokens(counts: Sequence[int | None]) -> int | None:
    """The sum of the known counts. Nothing is known of no calls."""
    return sum(filter(None, counts)) or (0 if counts and None not in counts else None)


def _usage(
    spends: dict[Role, Spend],
    sources: Iterable[CostSource],
    input_tokens: list[int | None],
    output_tokens: list[int | None],
) -> Usage:
    usage: dict[str, Any] = {}
    for role, spend in spends.items():
        usage.update(zip(FIELDS[role], spend, strict=True))
    usage["cost_sources"] = sorted(set(sources))
    usage["input_tokens"] = add_tokens(input_tokens)
    usage["output_tokens"] = add_tokens(output_tokens)
    return cast("Usage", usage)
