"""The Compare view: any two results of a suite, cost against quality, and the base branch."""

from __future__ import annotations

from itertools import permutations
from typing import TYPE_CHECKING, Any

from ...core.statistics import pareto_front
from ...core.wording import cost_note, count_text, listed, money
from ...results.comparison import compare, sides_of
from ...results.loosening import loosenings
from ...results.pairing import by_test, headline_pairs, pairs_across
from .. import comparison_text
from .tables import rate_cell

if TYPE_CHECKING:
    from ...core.record import RunRecord, SuiteResult
    from ...results.comparison import Side
    from .names import Names

# All pairs grow as the square. With more results than this, A is always the first of them.
MOST_PAIRED_FREELY = 8
LISTED_ROWS = 500
COST_TICKS = 4


def compare_view(record: RunRecord, names: Names) -> list[dict[str, Any]]:
    if len(names.groups) == len(names.suites):
        return []
    return [_group(sides, names) for sides in by_test(sides_of(record)).values() if sides[1:]]


def against_base(record: RunRecord, base: RunRecord, names: Names) -> dict[str, Any]:
    pairs = pairs_across(sides_of(base), sides_of(record))
    comparisons = [{"b": names.place(b.suite), **_worded(a, b, "This change")} for a, b in pairs]
    loosened = [
        f"{where}: {change}" + (f": {listed(rows, 10)}" if rows else "")
        for where, change, rows in loosenings(base, record)
    ]
    return {"comparisons": comparisons, "loosened": loosened}


def _group(sides: list[Side], names: Names) -> dict[str, Any]:
    if len(sides) <= MOST_PAIRED_FREELY:
        pairs = [*headline_pairs(sides)[:1], *permutations(sides, 2)]
    else:
        pairs = [(sides[0], other) for other in sides[1:]]
    by_place = {(names.place(a.suite), names.place(b.suite)): (a, b) for a, b in pairs}
    return {
        "group": names.group(sides[0].suite),
        "pairs": [{"a": a, "b": b, **_worded(*pair, "B")} for (a, b), pair in by_place.items()],
        "scatter": _scatter([side.suite for side in sides], names),
    }


def _worded(a: Side, b: Side, name_of_b: str) -> dict[str, Any]:
    comparison = compare(a, b)
    return {
        "sentence": comparison_text.sentence(comparison, name_of_b),
        "caveats": comparison_text.caveats(comparison),
        "figures": comparison_text.figures(comparison),
        "lists": {
            kind: {"count": len(ids), "ids": ids[:LISTED_ROWS]}
            for kind, ids in comparison_text.row_lists(comparison).items()
        },
    }


def _cost_per_thousand(suite: SuiteResult) -> float | None:
    known = suite["cases"] and not suite["unpriced_calls"]
    return 1000 * (suite["cost"] or 0.0) / suite["cases"] if known else None


def _scatter(suites: list[SuiteResult], names: Names) -> dict[str, Any]:
    """`x` runs from 0 to 1 along the cost axis, and is None where the cost is unknown."""
    points = {
        names.place(suite): (_cost_per_thousand(suite), suite["pass_rate"]) for suite in suites
    }
    front = pareto_front(points)
    dearest = max(cost or 0.0 for cost, _ in points.values())
    step = _round_step(dearest / COST_TICKS)
    return {
        "ticks": [money(step * tick) for tick in range(COST_TICKS + 1)],
        "front": front,
        "source": next(filter(None, map(cost_note, suites)), ""),
        "points": [
            {
                "suite": place,
                "x": None if cost is None else cost / (step * COST_TICKS),
                "cost": money(cost),
                "rate": rate_cell(suite["pass_rate"], suite["interval"], count_text(suite)),
            }
            for suite, (place, (cost, _)) in zip(suites, points.items(), strict=True)
        ],
    }


def _round_step(least: float) -> float:
    """The smallest round number that is at least `least`."""
    power = 10.0 ** int(f"{least:e}".partition("e")[2])
    return next(step * power for step in (1, 1.5, 2, 2.5, 4, 5, 10) if step * power >= least)
