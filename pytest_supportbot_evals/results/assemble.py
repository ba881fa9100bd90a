"""Rows in, run record out. A pytest run and `merge` both end here."""

from __future__ import annotations

from typing import Literal

from ..core.record import FORMAT, CaseResult, Problem, RunInfo, RunRecord, SuiteSpec
from .gate import find_problems, unjudged_floors
from .summary import summarise


def assemble(
    info: RunInfo,
    specs: list[SuiteSpec],
    cases: list[CaseResult],
    *,
    gate: Literal["strict", "paired"],
    problems: list[Problem],
) -> RunRecord:
    """`problems` are those that the rows cannot show, such as a row with no result."""
    totals, suites = summarise(specs, cases)
    derived = find_problems(suites, cases, paired=gate == "paired", shard=bool(info["shard"]))
    problems = [*derived, *problems]
    return {
        "format": FORMAT,
        **info,  # type: ignore[typeddict-item]  # mypy asks for the optional `changes`
        "notes": list(dict.fromkeys([*info["notes"], *unjudged_floors(suites)])),
        "gate": {"kind": gate, "passed": not problems, "problems": problems},
        "totals": totals,
        "suites": suites,
        "cases": cases,
    }
