"""Questions that every output asks about a record's cases."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..core.record import CaseResult, RunRecord, SuiteResult

TURN = re.compile(r"^turn \d+: ")
SuiteKey = tuple[str, str | None, str | None]


def suite_key(result: SuiteResult | CaseResult) -> SuiteKey:
    return result["test"], result["model"], result["variant"]


def rows_by_suite(record: RunRecord) -> list[list[CaseResult]]:
    return cases_of(record["suites"], record["cases"])


def cases_of(suites: list[SuiteResult], cases: list[CaseResult]) -> list[list[CaseResult]]:
    """The cases of each of the suites, in that order."""
    groups = defaultdict(list)
    for case in cases:
        groups[suite_key(case)].append(case)
    return [groups[suite_key(suite)] for suite in suites]


def cases_by_test(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    """Each test function's cases, on all its models and variants."""
    groups = defaultdict(list)
    for case in cases:
        groups[case["test"]].append(case)
    return dict(groups)


def row_ids(cases: Iterable[CaseResult]) -> list[str]:
    """In order, with a row's repeats counted once."""
    return list(dict.fromkeys(case["id"] for case in cases))


def fails_the_run(case: CaseResult) -> bool:
    return case["outcome"] in ("miss", "error") and not case["tolerated"]


def newly_broken(case: CaseResult) -> bool:
    return case["outcome"] == "miss" and case["baseline"] == "pass"


def check_result(case: CaseResult, name: str) -> bool | None:
    """None if the row did not make the check. An error that kept it from the check is no pass."""
    return case.get("checks", {}).get(name, False if case["outcome"] == "error" else None)


def distinct_reasons(case: CaseResult) -> set[str]:
    """What a row is counted under: each of its reasons once, in whichever turn."""
    return {TURN.sub("", r) for r in case["reasons"]} or {case["reason"] or "no reason given"}
