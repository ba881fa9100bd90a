"""What a change did that makes its evals easier to pass.

A pull request can turn its own check green by accepting a miss or lowering a floor. Only a
comparison with the base branch shows that.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, NamedTuple

from ..core.wording import suite_label
from .comparison import sides_of
from .pairing import pairs_across, unpaired

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.record import CaseResult, RunRecord, SuiteResult
    from .comparison import Side


class Loosening(NamedTuple):
    where: str
    change: str
    rows: tuple[str, ...] = ()


def loosenings(base: RunRecord, record: RunRecord) -> list[Loosening]:
    before = sides_of(base)
    pairs = pairs_across(before, sides_of(record))
    found = [Loosening(suite_label(a.suite), "no longer runs") for a in unpaired(before, pairs)]
    if (base["gate"]["kind"], record["gate"]["kind"]) == ("strict", "paired"):
        found.append(Loosening("The run", "gate changed from strict to paired"))
    affected = defaultdict(list)
    for a, b in pairs:
        changes = dict.fromkeys(_suite_changes(a.suite, b.suite), ()) | _changed_rows(a, b)
        for change, rows in changes.items():
            affected[b.suite["test"], change, tuple(rows)].append(b.suite)
    results = Counter(b.suite["test"] for _, b in pairs)
    for (test, change, ids), suites in affected.items():
        # What holds for every model and variant of a suite is said once.
        places = [suites[0]["name"]] if len(suites) == results[test] else map(suite_label, suites)
        found += [Loosening(place, change, ids) for place in places]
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
