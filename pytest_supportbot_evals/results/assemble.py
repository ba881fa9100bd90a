"""Rows in, run record out. A pytest run and `merge` both end here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from ..core.record import FORMAT, CaseResult, Problem, RunInfo, RunRecord, SuiteSpec
from ..scoring.reporting import notes_on
from .cases import cases_by_test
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
    notes = [*info["notes"], *unjudged_floors(suites)]
    notes += () if info["shard"] else _scorers_notes(specs, cases)
    return {
        "format": FORMAT,
        **info,  # type: ignore[typeddict-item]  # mypy asks for the optional `changes`
        "notes": list(dict.fromkeys(notes)),
        "gate": {"kind": gate, "passed": not problems, "problems": problems},
        "totals": totals,
        "suites": suites,
        "cases": cases,
    }


def _scorers_notes(specs: list[SuiteSpec], cases: list[CaseResult]) -> Iterator[str]:
    """Of whole suites only, since a row that did not run may be the one that settles a doubt."""
    by_test = cases_by_test(cases)
    for spec in specs:
        if not spec["unselected_rows"]:
            notes = notes_on(by_test.get(spec["test"], []))
            yield from (f"{spec['name']}: {note}" for note in notes)
