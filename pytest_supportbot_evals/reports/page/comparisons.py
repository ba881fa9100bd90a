"""The Changes view, against the base, and the Compare view, of two results of one run."""

from __future__ import annotations

from itertools import permutations
from typing import TYPE_CHECKING, Any

from ...core.statistics import pareto_front
from ...core.usage import Spend
from ...core.wording import cost_note, count_text, counted, money
from ...results.changes import suite_changes
from ...results.comparison import key_of_b, sides_of
from ...results.pairing import by_test, headline_pairs
from ...results.prompt_changes import prompt_changes
from .. import changes_text, comparison_text
from .sizes import LIMITS, all_within, shorten
from .tables import rate_cell

if TYPE_CHECKING:
    from ...core.changes import PromptChange, RowChange, SuiteChanges
    from ...core.record import RunRecord
    from ...results.comparison import Side
    from .names import Names

# All pairs grow as the square. With more results than this, A is always the first of them.
MOST_PAIRED_FREELY = 8
LISTED_ROWS = 500  # of each kind, for each pair within a run
LISTED_PROMPTS = 40
BASE_ANSWERS_BYTES = 4_000_000
COST_TICKS = 4


def changes_view(record: RunRecord, names: Names) -> dict[str, Any] | None:
    if not (changes := record.get("changes")):
        return None
    suites = list(filter(changes_text.is_notable, changes["suites"]))
    rows = [row for suite in suites for row in suite["rows"]]
    befores = iter(all_within([row["before"] for row in rows], BASE_ANSWERS_BYTES))
    return {
        "against": f"Compared with {changes_text.base_name(changes)}.",
        "prompts": _prompts(changes["prompts"]),
        "suites": [
            _since_base(suite, names)
            | {"rows": [r | {"before": next(befores)} for r in suite["rows"]]}
            for suite in suites
        ],
        "others": changes_text.other_suites(changes),
    }


def compare_view(record: RunRecord, names: Names) -> list[dict[str, Any]]:
    if len(names.groups) == len(names.suites):
        return []
    return [_group(sides, names) for sides in by_test(sides_of(record)).values() if sides[1:]]


def _since_base(changes: SuiteChanges, names: Names) -> dict[str, Any]:
    (passed, cases), place = changes["was"], names.places[key_of_b(changes["comparison"])]
    return {
        "b": place,
        "title": changes_text.suite_title(changes),
        "rates": f"{passed}/{cases} → {count_text(names.suites[place])}",
        "sentence": changes_text.suite_sentence(changes),
        "checks": comparison_text.check_lines(changes["comparison"]),
    }


def _prompts(changes: list[PromptChange]) -> list[dict[str, Any]]:
    return [
        {"part": each["part"], "note": changes_text.prompt_note(each)}
        | {"diff": shorten(each["diff"], LIMITS[0])}
        for each in changes[:LISTED_PROMPTS]
    ]


def _group(sides: list[Side], names: Names) -> dict[str, Any]:
    if len(sides) <= MOST_PAIRED_FREELY:
        pairs = [*headline_pairs(sides)[:1], *permutations(sides, 2)]
    else:
        pairs = [(sides[0], other) for other in sides[1:]]
    by_place = {(names.place(a.suite), names.place(b.suite)): (a, b) for a, b in pairs}
    return {
        "group": names.group(sides[0].suite),
        "pairs": [{"a": a, "b": b, **_pair(*pair)} for (a, b), pair in by_place.items()],
        "scatter": _scatter(sides, names),
    }


def _pair(a: Side, b: Side) -> dict[str, Any]:
    changes = suite_changes(a, b)
    comparison = changes["comparison"]
    by_kind: dict[str, list[RowChange]] = {}
    for row in changes["rows"]:
        row["before"] = None  # the page has A's rows
        by_kind.setdefault(row["kind"], []).append(row)
    is_cut = any(len(rows) > LISTED_ROWS for rows in by_kind.values())
    return {
        "sentence": comparison_text.sentence(comparison),
        "caveats": " ".join(comparison_text.caveats(comparison)),
        "figures": comparison_text.figures(comparison),
        "checks": comparison_text.all_check_lines(comparison),
        "prompts": _prompts(prompt_changes([(a, b)]))
        if a.suite["model"] == b.suite["model"]
        else [],
        "rows": [row for rows in by_kind.values() for row in rows[:LISTED_ROWS]],
        "cut": is_cut
        and f"Each list stops at {LISTED_ROWS}. `supportbot-evals compare` has them all.",
    }


def _cost_per_thousand(side: Side) -> float | None:
    """Of the cases that were answered, or an outage would read as a saving."""
    cases = [case for repeats in side.rows.values() for case in repeats.values()]
    answered = [Spend.of(case) for case in cases if case["outcome"] in ("pass", "miss")]
    cost = Spend.total(answered).whole_cost
    return 1000 * cost / len(answered) if answered and cost is not None else None


def _scatter(sides: list[Side], names: Names) -> dict[str, Any]:
    """`x` runs from 0 to 1 along the cost axis, and is None where the cost is unknown."""
    suites = [side.suite for side in sides]
    points = {names.place(s.suite): (_cost_per_thousand(s), s.suite["pass_rate"]) for s in sides}
    step = _round_step(max(cost or 0.0 for cost, _ in points.values()) / COST_TICKS)
    return {
        "ticks": [money(step * tick) for tick in range(COST_TICKS + 1)],
        "front": pareto_front(points),
        "source": next(filter(None, map(cost_note, suites)), ""),
        "points": [
            {
                "suite": place,
                "x": None if cost is None else cost / (step * COST_TICKS),
                "cost": money(cost),
                "rate": rate_cell(suite["pass_rate"], suite["interval"], count_text(suite)),
                "errors": counted(suite["errors"], "error") if suite["errors"] else "",
            }
            for suite, (place, (cost, _)) in zip(suites, points.items(), strict=True)
        ],
    }


def _round_step(least: float) -> float:
    """The smallest round number that is at least `least`."""
    power = 10.0 ** int(f"{least:e}".partition("e")[2])
    return next(step * power for step in (1, 1.5, 2, 2.5, 4, 5, 10) if step * power >= least)
