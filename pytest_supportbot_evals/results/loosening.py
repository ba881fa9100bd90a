"""What a change did that makes its evals easier to pass.

A pull request can turn its own check green by accepting a miss or lowering a floor. Only a
comparison with the base branch shows that.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .comparison import sides_of
from .pairing import pairs_across, unpaired

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .comparison import Side
    from .record import CaseResult, RunRecord, SuiteResult


class Loosening(NamedTuple):
    suite: SuiteResult | None  # None: the whole run
    change: str
    rows: list[str]


def loosenings(base: RunRecord, record: RunRecord) -> list[Loosening]:
    before = sides_of(base)
    pairs = pairs_across(before, sides_of(record))
    found = [Loosening(side.suite, "no longer runs", []) for side in unpaired(before, pairs)]
    if (base["gate"]["kind"], record["gate"]["kind"]) == ("strict", "paired"):
        found.append(Loosening(None, "gate changed from strict to paired", []))
    for a, b in pairs:
        found += [Loosening(b.suite, change, []) for change in _suite_changes(a.suite, b.suite)]
        found += [Loosening(b.suite, change, rows) for change, rows in _changed_rows(a, b).items()]
    return found


def _suite_changes(a: SuiteResult, b: SuiteResult) -> Iterator[str]:
    old, new = a["min_pass_rate"], b["min_pass_rate"]
    if old is not None and new is not None and new < old:
        yield f"floor lowered from {old:g} to {new:g}"
    if old is not None and new is None and b["baseline"]:
        yield f"floor of {old:g} removed"
    if new is not None and not b["baseline"]:
        if a["baseline"]:
            yield f"baseline dropped, leaving a floor of {new:g}"
        elif old is None:
            yield f"every row had to pass, and now the floor is {new:g}"


def _changed_rows(a: Side, b: Side) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for row_id in a.rows | b.rows:
        before, after = (list(side.rows.get(row_id, {}).values()) for side in (a, b))
        for change in _row_changes(before, after):
            rows.setdefault(change, []).append(row_id)
    return rows


def _row_changes(before: list[CaseResult], after: list[CaseResult]) -> Iterator[str]:
    if not after:
        yield "rows removed"
        return
    if _accepted_reasons(after) - _accepted_reasons(before):
        yield "misses accepted into the baseline"
    if not before:
        return
    if _ran(before) and not _ran(after):
        yield "rows now skipped"
    if "critical" in before[0]["tags"] and "critical" not in after[0]["tags"]:
        yield "critical tag removed"
    elif before[0]["digest"] != after[0]["digest"]:
        yield "rows edited"


def _ran(cases: list[CaseResult]) -> bool:
    return any(case["outcome"] != "skipped" for case in cases)


def _accepted_reasons(cases: list[CaseResult]) -> set[str]:
    accepted = (case for case in cases if case["tolerated"] and case["baseline"] == "miss")
    return {reason for case in accepted for reason in case["reasons"]}
