"""What makes a run red."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..core.statistics import SIGNIFICANCE, paired_p_value
from ..core.wording import counted, percent, suite_label
from .cases import cases_of

if TYPE_CHECKING:
    from ..core.record import CaseResult, Problem, SuiteResult


def find_problems(
    suites: list[SuiteResult], cases: list[CaseResult], *, paired: bool, whole: bool
) -> Iterator[Problem]:
    """A shard is not `whole`: it leaves what is judged over all the rows to `merge`."""
    for suite, rows in zip(suites, cases_of(suites, cases), strict=True):
        found = {"errors": errors(suite), "misses": misses(suite, rows)}
        if whole:
            found |= {"floor": below_floor(suite), "paired": worse(rows) if paired else None}
        kind: Any
        for kind, text in found.items():
            if text:
                message = f"{suite_label(suite)}: {text}"
                yield {"kind": kind, "test": suite["test"], "message": message}
    ran = {suite["test"] for suite in suites if suite["cases"]}
    for test, suite in {suite["test"]: suite for suite in suites}.items():
        if whole and test not in ran and (suite["baseline"] or suite["min_pass_rate"] is not None):
            message = f"{suite['name']}: every row was skipped, so its gate checked nothing"
            yield {"kind": "skipped", "test": test, "message": message}


def errors(suite: SuiteResult) -> str | None:
    if not suite["errors"]:
        return None
    return f"{counted(suite['errors'], 'error')} ({', '.join(list(suite['error_reasons'])[:3])})"


def misses(suite: SuiteResult, rows: list[CaseResult]) -> str | None:
    failed = [case for case in rows if case["outcome"] == "miss" and not case["tolerated"]]
    if not failed:
        return None
    critical = sum("critical" in case["tags"] for case in failed)
    text = counted(len(failed), "miss", "misses")
    text += " that the baseline does not accept" if suite["baseline"] else ""
    return f"{text}, {critical} of them critical" if critical else text


def below_floor(suite: SuiteResult) -> str | None:
    floor, cases = suite["min_pass_rate"], suite["cases"]
    if floor is None or not cases or suite["passed"] / cases >= floor:
        return None
    rate = f"{suite['passed']}/{cases} ({percent(suite['passed'] / cases)})"
    return f"{rate} is below min_pass_rate={floor}"


def worse(rows: list[CaseResult]) -> str | None:
    changes: Counter[str] = Counter()
    for case in rows:
        if case["baseline"] and case["outcome"] in ("pass", "miss"):
            changes[case["id"]] += (case["outcome"] == "pass") - (case["baseline"] == "pass")
    p_value = paired_p_value(list(changes.values()))
    if p_value > SIGNIFICANCE:
        return None
    broken = sum(change < 0 for change in changes.values())
    fixed = sum(change > 0 for change in changes.values())
    return f"worse than the baseline ({broken} broken, {fixed} fixed, one-sided p = {p_value:.2g})"
