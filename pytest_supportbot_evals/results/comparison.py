"""Two results of one suite, paired row by row."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from ..core.statistics import (
    SIGNIFICANCE,
    paired_difference,
    percentile,
    smallest_detectable_change,
    two_sided_p_value,
)
from ..core.usage import Spend
from .cases import SuiteKey, check_result, rows_by_suite

if TYPE_CHECKING:
    from ..core.changes import CheckComparison, Comparison
    from ..core.record import CaseResult, RunRecord, SuiteResult
    from ..core.traffic import Shared

    Repeats = dict[int, CaseResult]
    Try = tuple[CaseResult, CaseResult]  # one repeat of a row, in A and in B


class Side(NamedTuple):
    """One suite on one model and variant, with its cases by row id and then by repeat."""

    suite: SuiteResult
    rows: dict[str, Repeats]
    shared: Shared


def sides_of(record: RunRecord) -> list[Side]:
    sides = []
    for suite, cases in zip(record["suites"], rows_by_suite(record), strict=True):
        rows: dict[str, Repeats] = defaultdict(dict)
        for case in cases:
            rows[case["id"]][case["repeat"]] = case
        sides.append(Side(suite, dict(rows), record["shared"]))
    return sides


def key_of_b(comparison: Comparison) -> SuiteKey:
    return comparison["test"], comparison["b"]["model"], comparison["b"]["variant"]


def paired_tries(a: Repeats, b: Repeats) -> list[Try]:
    """The repeats that both sides ran."""
    tries = ((before, b[repeat]) for repeat, before in a.items() if repeat in b)
    return [(x, y) for x, y in tries if x["outcome"] != "skipped" != y["outcome"]]


def gain(attempt: Try) -> int:
    """1 if only B passed, and -1 if only A did."""
    return (attempt[1]["outcome"] == "pass") - (attempt[0]["outcome"] == "pass")


def answers(attempt: Try) -> list[tuple[object, object]]:
    """A's and B's. A record of an earlier release has no `outputs`, and that is no change."""
    in_both = "outputs" in attempt[0] and "outputs" in attempt[1]
    return [(c["outputs"] if in_both else c["output"], c.get("conversation")) for c in attempt]


def compare(a: Side, b: Side) -> Comparison:
    both = {row: paired_tries(a.rows[row], b.rows[row]) for row in a.rows if row in b.rows}
    paired = {row: tries for row, tries in both.items() if tries}
    changes = {row: sum(map(gain, tries)) for row, tries in paired.items()}
    shares = [change / len(paired[row]) for row, change in changes.items() if change]
    lost, gained = -sum(s for s in shares if s < 0), sum(s for s in shares if s > 0)
    every_try = [attempt for tries in paired.values() for attempt in tries]
    ran = sum(len(a.rows[row]) + len(b.rows[row]) for row in paired)
    rows = len(changes)
    p_value = two_sided_p_value(list(changes.values()))
    difference, interval = paired_difference(lost, gained, rows) if rows else (None, None)
    detectable = None
    if p_value > SIGNIFICANCE:
        detectable = smallest_detectable_change(rows, alpha=SIGNIFICANCE / 2)
    return {
        "suite": b.suite["name"],
        "test": b.suite["test"],
        "a": {"model": a.suite["model"], "variant": a.suite["variant"]},
        "b": {"model": b.suite["model"], "variant": b.suite["variant"]},
        "rows": rows,
        "broken": [row for row, change in changes.items() if change < 0],
        "fixed": [row for row, change in changes.items() if change > 0],
        "changed": [row for row, tries in paired.items() if _only_the_answer_differs(tries)],
        "added": [row for row in b.rows if row not in a.rows],
        "removed": [row for row in a.rows if row not in b.rows],
        "edited": list({x["id"]: None for x, y in every_try if x["digest"] != y["digest"]}),
        "errored": list({attempt[0]["id"]: None for attempt in filter(_has_error, every_try)}),
        "skipped": [row for row in both if row not in paired],
        "unpaired_repeats": ran - 2 * len(every_try),
        "difference": difference,
        "interval": interval,
        "p_value": p_value,
        "detectable_change": detectable,
        "cost_ratio": _cost_ratio(every_try),
        "latency_ratio": _ratio(
            *(_median_latency([t[side] for t in every_try]) for side in (0, 1))
        ),
        "checks": {
            name: _compare_check(name, every_try)
            for name in b.suite["checks"]
            if name in a.suite["checks"]
        },
    }


def _compare_check(name: str, tries: list[Try]) -> CheckComparison:
    """A check can break in a row that already missed, which no change of outcome would show."""
    made = []
    gains: defaultdict[str, int] = defaultdict(int)
    for a, b in tries:
        before, after = check_result(a, name), check_result(b, name)
        if before is not None and after is not None:
            made.append((before, after))
            gains[a["id"]] += after - before
    return {
        "cases": len(made),
        "passed": [sum(results[side] for results in made) for side in (0, 1)],
        "broken": [row for row, change in gains.items() if change < 0],
        "fixed": [row for row, change in gains.items() if change > 0],
        "p_value": two_sided_p_value(list(gains.values())),
    }


def _has_error(attempt: Try) -> bool:
    return attempt[0]["outcome"] == "error" or attempt[1]["outcome"] == "error"


def _only_the_answer_differs(tries: list[Try]) -> bool:
    """Repeats have no order, so the same answers in another order are no change."""
    before, after = zip(*map(answers, tries), strict=True)
    if before == after or (all(x in after for x in before) and all(y in before for y in after)):
        return False
    return sorted(x["outcome"] for x, _ in tries) == sorted(y["outcome"] for _, y in tries)


def _cost_ratio(tries: list[Try]) -> float | None:
    """Without the tries that had an error, or an outage would read as a saving."""
    answered = [attempt for attempt in tries if not _has_error(attempt)]
    return _ratio(_known_cost([a for a, _ in answered]), _known_cost([b for _, b in answered]))


def _known_cost(cases: list[CaseResult]) -> float | None:
    return Spend.total([Spend.of(case) for case in cases]).whole_cost


def _median_latency(cases: list[CaseResult]) -> float | None:
    return percentile([case["latency"] for case in cases if case["latency"] is not None], 0.5)


def _ratio(a: float | None, b: float | None) -> float | None:
    return b / a if a and b is not None else None
