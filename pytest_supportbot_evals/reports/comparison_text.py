"""A comparison in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, get_args

from ..core.changes import ChangeKind
from ..core.statistics import SIGNIFICANCE
from ..core.wording import counted, listed, one_line, p_text, setup_label
from ..results.comparison import compare, sides_of
from ..results.pairing import headline_pairs

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..core.changes import CheckComparison, Comparison
    from ..core.record import Interval, RunRecord


def comparison_lines(record: RunRecord) -> list[str]:
    """The headline sentences between the models and variants of one run."""
    comparisons = (compare(a, b) for a, b in headline_pairs(sides_of(record)))
    lines = (" ".join([f"{title(c)}: {summary(c)}", *check_lines(c)]) for c in comparisons)
    return [one_line(line, 800) for line in lines]


def title(comparison: Comparison, a: str = "A", b: str = "B") -> str:
    """Names what both sides share once: "triage [small], A = v1, B = v2"."""
    first, second = comparison["a"], comparison["b"]
    shared = [first[part] if first[part] == second[part] else None for part in ("model", "variant")]
    name = f"{comparison['suite']} [{setup_label(*shared)}]" if any(shared) else comparison["suite"]
    if first == second:
        return name
    own_a, own_b = (
        setup_label(None if shared[0] else side["model"], None if shared[1] else side["variant"])
        for side in (first, second)
    )
    return f"{name}, {a} = {own_a or 'default'}, {b} = {own_b or 'default'}"


def summary(comparison: Comparison, b: str = "B") -> str:
    return " ".join([sentence(comparison, b), *caveats(comparison)])


def sentence(comparison: Comparison, b: str = "B") -> str:
    difference, p_value = comparison["difference"], comparison["p_value"]
    if difference is None:
        return "No row ran on both sides, so there is nothing to compare."
    if abs(difference) < 1e-9:
        claim = "is just as accurate"
    elif difference > 0:
        claim = f"is +{_points(difference)} more accurate"
    else:
        claim = f"is {_points(-difference)} less accurate"
    counts = f"{len(comparison['fixed'])} fixed, {len(comparison['broken'])} broken"
    doubt = ": not conclusive" if p_value > SIGNIFICANCE else ""
    ratio = comparison["cost_ratio"]
    cost = (
        "; the cost ratio is unknown"
        if ratio is None
        else f" and costs {ratio_text(ratio)} as much"
    )
    return f"{b} {claim} ({counts}, {p_text(p_value)}{doubt}){cost}."


def caveats(comparison: Comparison) -> list[str]:
    """What a reader needs so as not to over-read the sentence."""
    notes = []
    rows = counted(comparison["rows"], "row")
    if comparison["rows"] and comparison["p_value"] > SIGNIFICANCE:
        if detectable := comparison["detectable_change"]:
            notes.append(f"At best, {rows} can reliably detect a change of {_points(detectable)}.")
        else:
            notes.append(f"With {rows}, no change could be reliably detected.")
    if errored := len(comparison["errored"]):
        notes.append(f"{counted(errored, 'row')} had an error, which counts as not passed.")
    if edited := len(comparison["edited"]):
        notes.append(f"{counted(edited, 'row')} changed in the dataset between the two.")
    alone = {
        "row": len(comparison["added"]) + len(comparison["removed"]),
        "repeat": comparison["unpaired_repeats"],
    }
    if left := [counted(count, noun) for noun, count in alone.items() if count]:
        notes.append(f"Left out: {' and '.join(left)} that only one side ran.")
    return notes


def moved_checks(comparison: Comparison) -> dict[str, CheckComparison]:
    checks = comparison["checks"].items()
    moved = [(name, check) for name, check in checks if check["broken"] or check["fixed"]]
    return dict(sorted(moved, key=lambda entry: -len(entry[1]["broken"])))


def check_lines(comparison: Comparison) -> list[str]:
    """As in "Check safe: from 6/6 to 4/6 (p = 0.50). Broken: a, b.", for each check that moved."""
    lines = []
    for name, check in moved_checks(comparison).items():
        before, after = (f"{passed:,}/{check['cases']:,}" for passed in check["passed"])
        rows = {"Broken": check["broken"], "Fixed": check["fixed"]}
        named = "".join(f" {kind}: {listed(ids, 3)}." for kind, ids in rows.items() if ids)
        lines.append(f"Check {name}: from {before} to {after} ({p_text(check['p_value'])}).{named}")
    return lines


def all_check_lines(comparison: Comparison) -> list[str]:
    moved = moved_checks(comparison)
    same = [name for name in comparison["checks"] if name not in moved]
    return check_lines(comparison) + [f"Checks with no change: {listed(same, 10)}."] * bool(same)


def figures(comparison: Comparison) -> dict[str, str]:
    return {
        "Paired rows": f"{comparison['rows']:,}",
        "Difference": difference_text(comparison["difference"], comparison["interval"]),
        "Exact test": p_text(comparison["p_value"]),
        "Cost ratio": ratio_text(comparison["cost_ratio"]),
        "Latency ratio": ratio_text(comparison["latency_ratio"]),
    }


def row_lists(comparison: Comparison) -> dict[str, list[str]]:
    lists: Mapping[str, Any] = comparison
    return {kind: lists[kind] for kind in get_args(ChangeKind) if lists[kind]}


def difference_text(difference: float | None, interval: Interval | None) -> str:
    if difference is None or interval is None:
        return "n/a"
    return f"{difference * 100:+.1f} points [{interval[0] * 100:+.1f}, {interval[1] * 100:+.1f}]"


def ratio_text(ratio: float | None) -> str:
    if ratio is None:
        return "unknown"
    return f"{ratio:,.1f}x" if ratio >= 0.995 else f"{ratio:.2g}x"


def _points(share: float) -> str:
    size = share * 100
    number = f"{size:.0f}" if size >= 9.95 else f"{size:.2g}"
    return f"{number} point" if number == "1" else f"{number} points"
