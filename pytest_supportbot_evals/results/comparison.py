"""Two results of one suite, paired row by row."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from ..core.statistics import (
    SIGNIFICANCE,
    paired_difference,
    percentile,
    smallest_detectable_change,
    two_sided_p_value,
)
from ..core.usage import Spend
from .cases import rows_by_suite

if TYPE_CHECKING:
    from ..core.record import CaseResult, Interval, RunRecord, SuiteResult


class Side(NamedTuple):
    """One suite on one model and variant, with its cases by row id and then by repeat."""

    suite: SuiteResult
    rows: dict[str, dict[int, CaseResult]]


class Setup(TypedDict):
    model: str | None
    variant: str | None


class Comparison(TypedDict):
    """B against A. As in every rate, an error counts as not passed."""

    suite: str
    test: str
    a: Setup
    b: Setup
    rows: int  # that ran on both sides; every figure is of these alone
    broken: list[str]  # passed less often in B
    fixed: list[str]
    added: list[str]
    removed: list[str]
    edited: list[str]  # still paired
    errored: list[str]  # paired, with an error on either side
    skipped: list[str]  # on either side, and so not paired
    unpaired_repeats: int  # left out, as more tries on one side would look like a change
    difference: float | None
    interval: Interval | None
    p_value: float  # exact, two-sided
    detectable_change: float | None  # given only when the difference is not significant
    cost_ratio: float | None  # None if A was free or any price is unknown
    latency_ratio: float | None  # of the medians


def sides_of(record: RunRecord) -> list[Side]:
    sides = []
    for suite, cases in zip(record["suites"], rows_by_suite(record), strict=True):
        rows: dict[str, dict[int, CaseResult]] = defaultdict(dict)
        for case in cases:
            rows[case["id"]][case["repeat"]] = case
        sides.append(Side(suite, dict(rows)))
    return sides


def compare(a: Side, b: Side) -> Comparison:
    cases_a: list[CaseResult] = []
    cases_b: list[CaseResult] = []
    changes: dict[str, int] = {}
    edited, errored, skipped = {}, {}, []
    lost = gained = 0.0
    unpaired_repeats = 0
    for row_id, repeats_a in a.rows.items():
        if (repeats_b := b.rows.get(row_id)) is None:
            continue
        change = tries = 0
        for repeat, before in repeats_a.items():
            after = repeats_b.get(repeat)
            if after is None or "skipped" in (outcomes := (before["outcome"], after["outcome"])):
                continue
            cases_a.append(before)
            cases_b.append(after)
            tries += 1
            change += (outcomes[1] == "pass") - (outcomes[0] == "pass")
            if "error" in outcomes:
                errored[row_id] = True
            if before["digest"] != after["digest"]:
                edited[row_id] = True
        if not tries:
            skipped.append(row_id)
            continue
        changes[row_id] = change
        unpaired_repeats += len(repeats_a) + len(repeats_b) - 2 * tries
        if change < 0:
            lost -= change / tries
        else:
            gained += change / tries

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
        "broken": [row_id for row_id, change in changes.items() if change < 0],
        "fixed": [row_id for row_id, change in changes.items() if change > 0],
        "added": [row_id for row_id in b.rows if row_id not in a.rows],
        "removed": [row_id for row_id in a.rows if row_id not in b.rows],
        "edited": list(edited),
        "errored": list(errored),
        "skipped": skipped,
        "unpaired_repeats": unpaired_repeats,
        "difference": difference,
        "interval": interval,
        "p_value": p_value,
        "detectable_change": detectable,
        "cost_ratio": _cost_ratio(cases_a, cases_b),
        "latency_ratio": _ratio(_median_latency(cases_a), _median_latency(cases_b)),
    }


def _cost_ratio(cases_a: list[CaseResult], cases_b: list[CaseResult]) -> float | None:
    """Without the pairs that had an error, or an outage would read as a saving."""
    pairs = zip(cases_a, cases_b, strict=True)
    answered = [pair for pair in pairs if "error" not in (pair[0]["outcome"], pair[1]["outcome"])]
    return _ratio(_known_cost([a for a, _ in answered]), _known_cost([b for _, b in answered]))


def _known_cost(cases: list[CaseResult]) -> float | None:
    return Spend.total([Spend.of(case) for case in cases]).whole_cost


def _median_latency(cases: list[CaseResult]) -> float | None:
    return percentile([case["latency"] for case in cases if case["latency"] is not None], 0.5)


def _ratio(a: float | None, b: float | None) -> float | None:
    return b / a if a and b is not None else None
