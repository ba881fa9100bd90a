"""What a change did that makes its evals easier to pass.

A pull request can turn its own check green by accepting a miss or lowering a floor. Only a
comparison with the base branch shows that.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from ..core.wording import counted, suite_label
from .cases import newly_broken
from .pairing import unpaired

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..core.changes import Loosening
    from ..core.record import CaseResult, RunRecord, SuiteResult
    from .comparison import Side
    from .pairing import Pair

ACCEPTED, REMOVED = "misses accepted into the baseline", "rows removed"


def loosened_checks(record: RunRecord) -> list[Loosening]:
    """Those that a base run shows, and the misses that this very run accepted."""
    found = changes["loosened"] if (changes := record.get("changes")) else []
    accepted: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for case in filter(newly_broken, record["cases"] if record["gate"]["kind"] == "strict" else ()):
        if case["tolerated"]:
            accepted[case["suite"]][case["id"]] = None
    return [_loosening(suite, ACCEPTED, rows) for suite, rows in accepted.items()] + found


def loosenings(
    base: RunRecord, record: RunRecord, pairs: list[Pair], sides_of_base: list[Side]
) -> list[Loosening]:
    found = [] if record["shard"] else _left_out(base, record, pairs, sides_of_base)
    if (base["gate"]["kind"], record["gate"]["kind"]) == ("strict", "paired"):
        found.append(_loosening("The run", "gate changed from strict to paired"))
    affected = defaultdict(list)
    for a, b in pairs:
        changes = dict.fromkeys(_suite_changes(a.suite, b.suite), ()) | _changed_rows(a, b)
        if record["shard"] or b.suite["unselected_rows"]:
            changes.pop(REMOVED, None)
        else:
            changes |= dict.fromkeys(_dropped_checks(a.suite, b.suite), ())
        for change, rows in changes.items():
            affected[b.suite["test"], change, tuple(rows)].append(b.suite)
    results = Counter(b.suite["test"] for _, b in pairs)
    for (test, change, ids), suites in affected.items():
        # What holds for every model and variant of a suite is said once.
        places = [suites[0]["name"]] if len(suites) == results[test] else map(suite_label, suites)
        found += [_loosening(place, change, ids) for place in places]
    return found


def _loosening(where: str, change: str, rows: Iterable[str] = ()) -> Loosening:
    return {"where": where, "change": change, "rows": list(rows)}


def _left_out(
    base: RunRecord, record: RunRecord, pairs: list[Pair], sides_of_base: list[Side]
) -> list[Loosening]:
    """A selection such as -k is one loosening, however many suites it leaves out."""
    gone = unpaired(sides_of_base, pairs)
    rows = sum(len(a.rows.keys() - b.rows.keys()) for a, b in pairs if b.suite["unselected_rows"])
    if record["narrowed"] and not base["narrowed"]:
        rows, gone = rows + sum(len(a.rows) for a in gone), []
    narrowed = _loosening("The run", f"its selection leaves out {counted(rows, 'row')} of the base")
    return [narrowed] * bool(rows) + [
        _loosening(suite_label(a.suite), "no longer runs") for a in gone
    ]


def _suite_changes(a: SuiteResult, b: SuiteResult) -> Iterator[str]:
    before, after = _floors(a), _floors(b)
    for name, old in before.items():
        if name in after and after[name] < old:
            yield f"{name} lowered from {old:g} to {after[name]:g}"
        # A suite that loses its one floor, and has no baseline, must now pass every row.
        elif name not in after and (b["baseline"] or after or a["floors"]):
            yield f"{name} of {old:g} removed"
    for name, new in () if b["baseline"] else after.items():
        if a["baseline"]:
            yield f"baseline dropped, leaving a {name} of {new:g}"
        elif name not in before and a["min_pass_rate"] is None and new < 1:
            yield f"every row had to pass, and now the {name} is {new:g}"
    if (rate := b["max_error_rate"] or 0) > (a["max_error_rate"] or 0):
        yield f"max_error_rate raised from {a['max_error_rate'] or 0:g} to {rate:g}"


def _floors(suite: SuiteResult) -> dict[str, float]:
    floors = {f"floor for `{name}`": floor for name, floor in suite["floors"].items()}
    return floors if suite["min_pass_rate"] is None else {"floor": suite["min_pass_rate"]}


def _dropped_checks(a: SuiteResult, b: SuiteResult) -> Iterator[str]:
    if b["errors"] < b["cases"]:
        yield from (
            f"check `{name}` no longer runs" for name in a["checks"] if name not in b["checks"]
        )


def _changed_rows(a: Side, b: Side) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for row_id in a.rows | b.rows:
        before, after = (list(side.rows.get(row_id, {}).values()) for side in (a, b))
        for change in _row_changes(before, after):
            rows.setdefault(change, []).append(row_id)
    return rows


def _row_changes(before: list[CaseResult], after: list[CaseResult]) -> Iterator[str]:
    if not after:
        yield REMOVED
        return
    if _accepted_reasons(after) - _accepted_reasons(before):
        yield "misses accepted for a new reason" if _accepted_reasons(before) else ACCEPTED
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
