"""A run's changes since its base, in words."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ..core.wording import counted, listed, setup_label
from . import comparison_text

if TYPE_CHECKING:
    from ..core.changes import ChangeKind, Changes, Loosening, PromptChange, SuiteChanges

KIND_TITLES: dict[ChangeKind, str] = {
    "broken": "Broken",
    "errored": "With an error",
    "fixed": "Fixed",
    "changed": "Same outcome, different answer",
    "edited": "Edited in the dataset",
    "added": "Added",
    "removed": "Removed",
    "skipped": "Skipped on one side",
}


def base_name(changes: Changes) -> str:
    if changes["source"] == "cache":
        return "each row's last result on this machine"
    when = f"{changes['started'][:16].replace('T', ' ')} UTC"
    return f"the base run of {when}" + (
        f", commit {changes['commit']}" if changes["commit"] else ""
    )


def kind_counts(changes: Changes) -> Counter[ChangeKind]:
    return Counter(row["kind"] for suite in changes["suites"] for row in suite["rows"])


def outcome_sentence(changes: Changes) -> str:
    """As in "Against the base run: 2 broken, 5 fixed, 1 changed."."""
    counts = kind_counts(changes)
    parts = [f"{counts[kind]:,} {kind}" for kind in KIND_TITLES if counts[kind]]
    if changes["new_suites"]:
        parts.append(counted(len(changes["new_suites"]), "new suite"))
    base = base_name(changes) if changes["source"] == "cache" else "the base run"
    if not any(suite["comparison"]["rows"] for suite in changes["suites"]):
        return f"Against {base}: no row ran in both."
    checks = _broken_checks(changes)
    nothing = "no outcome changed" if checks else "no row changed"
    return f"Against {base}: {', '.join(parts) or nothing}.{checks}"


def _broken_checks(changes: Changes) -> str:
    rows: Counter[str] = Counter()
    for suite in changes["suites"]:
        rows.update({name: len(c["broken"]) for name, c in suite["comparison"]["checks"].items()})
    named = [f"{name} in {counted(count, 'row')}" for name, count in rows.most_common() if count]
    return f" Checks that broke: {listed(named, 3)}." if named else ""


def prompt_note(change: PromptChange) -> str:
    return f"{counted(change['rows'], 'row')} of {listed(change['suites'])}"


def loosening_text(loosening: Loosening) -> str:
    rows = loosening["rows"]
    return loosening["change"] + (f" ({len(rows):,}): {listed(rows, 10)}" if rows else "")


def has_broken_rows(suite: SuiteChanges) -> bool:
    comparison = suite["comparison"]
    return bool(comparison["broken"]) or any(c["broken"] for c in comparison["checks"].values())


def is_notable(suite: SuiteChanges) -> bool:
    comparison = suite["comparison"]
    same_cost = comparison_text.ratio_text(comparison["cost_ratio"]) in ("1.0x", "unknown")
    moved = suite["rows"] or comparison_text.moved_checks(comparison)
    return bool(moved) or not same_cost or comparison["a"] != comparison["b"]


def suite_title(suite: SuiteChanges) -> str:
    return comparison_text.title(suite["comparison"], "base", "now")


def suite_sentence(suite: SuiteChanges) -> str:
    return comparison_text.summary(suite["comparison"], "This run")


def other_suites(changes: Changes) -> list[str]:
    """One line for the suites that are new, and one for those with no change."""
    same = [
        f"{each['suite']} [{setup}]" if (setup := setup_label(**each["b"])) else each["suite"]
        for each in (suite["comparison"] for suite in changes["suites"] if not is_notable(suite))
    ]
    lines = {"New in this run": changes["new_suites"], "No change": same}
    return [f"{title}: {listed(labels, 8)}." for title, labels in lines.items() if labels]
