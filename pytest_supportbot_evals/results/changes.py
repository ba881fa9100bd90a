"""A run against its base: the prompts that were edited, and what that did to each row."""

from __future__ import annotations

from operator import ne
from typing import TYPE_CHECKING, Any, Literal, get_args

from ..core.changes import ChangeKind
from ..core.wording import suite_label
from .comparison import answers, compare, gain, paired_tries, sides_of
from .loosening import loosenings
from .pairing import pairs_across, unpaired
from .prompt_changes import prompt_changes

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..core.changes import Before, Changes, Comparison, RowChange, SuiteChanges
    from ..core.record import CaseResult, RunRecord
    from .comparison import Repeats, Side


def changes_since(
    base: RunRecord, record: RunRecord, source: Literal["run", "cache"] = "run"
) -> Changes:
    before, after = sides_of(base), sides_of(record)
    pairs = pairs_across(before, after)
    is_part = bool(record["shard"]) or source == "cache"
    loosened = [] if source == "cache" else loosenings(base, record, pairs, before)
    pairs = [(_selected(a, b) if is_part or b.suite["unselected_rows"] else a, b) for a, b in pairs]
    return {
        "source": source,
        "started": base["started"],
        "commit": base["commit"],
        "prompts": prompt_changes(pairs),
        "suites": [suite_changes(a, b) for a, b in pairs],
        "new_suites": [suite_label(side.suite) for side in unpaired(after, pairs)],
        "loosened": loosened,
    }


def suite_changes(a: Side, b: Side) -> SuiteChanges:
    comparison = compare(a, b)
    outcomes = [case["outcome"] for repeats in a.rows.values() for case in repeats.values()]
    return {
        "comparison": comparison,
        "was": [outcomes.count("pass"), len(outcomes) - outcomes.count("skipped")],
        "rows": [
            change
            for row, kind in _kinds(comparison).items()
            if (change := _row_change(row, kind, a.rows.get(row, {}), b.rows.get(row, {})))
        ],
    }


def _selected(a: Side, b: Side) -> Side:
    """The rows that B left out of its selection were not removed."""
    return a._replace(rows={row: repeats for row, repeats in a.rows.items() if row in b.rows})


def _kinds(comparison: Comparison) -> dict[str, ChangeKind]:
    lists: Mapping[str, Any] = comparison
    fixed = set(comparison["fixed"])
    kinds: dict[str, ChangeKind] = {}
    for kind in get_args(ChangeKind):
        for row in lists[kind]:
            if kind != "errored" or row not in fixed:
                kinds.setdefault(row, kind)
    return kinds


def _row_change(row: str, kind: ChangeKind, a: Repeats, b: Repeats) -> RowChange | None:
    if not (tries := paired_tries(a, b)):
        old, new = (next(iter(repeats.values()), None) for repeats in (a, b))
        if old and new and old["outcome"] == new["outcome"]:  # skipped on both sides
            return None
        return {"id": row, "kind": kind, "repeat": min(b or a), "before": old and _before(old, new)}
    direction = {"broken": -1, "fixed": 1}.get(kind, 0)
    old, new = max(
        tries,
        key=lambda t: (
            gain(t) * direction,
            t[0]["outcome"] != t[1]["outcome"],
            ne(*answers(t)),
        ),
    )
    before = _before(old, new)
    change: RowChange = {"id": row, "kind": kind, "repeat": new["repeat"], "before": before}
    if len(tries) > 1:
        passes = (sum(attempt[side]["outcome"] == "pass" for attempt in tries) for side in (0, 1))
        change["passes"] = [*passes, len(tries)]
    return change


def _before(old: CaseResult, new: CaseResult | None) -> Before:
    before: Before = {"outcome": old["outcome"], "reason": old["reason"], "output": old["output"]}
    if not new or new["digest"] != old["digest"]:
        before["input"], before["expected"] = old["input"], old["expected"]
    if "conversation" in old:
        before["conversation"] = old["conversation"]
    if "outputs" in old:
        before["outputs"] = old["outputs"]
    if "checks" in old:
        before["checks"] = old["checks"]
    return before
