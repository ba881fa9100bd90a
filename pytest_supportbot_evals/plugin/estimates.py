"""What recording would take: all of `--eval-dry-run`, and the advice after a stale replay."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import TYPE_CHECKING, Any

import pytest

from ..core.usage import FIELDS, Spend
from ..core.wording import counted, listed, money
from ..results.cases import row_ids
from .options import command

if TYPE_CHECKING:
    from ..core.record import CaseResult, RunEstimate
    from ..recording.estimate import Estimate

MOST_CHANGES = 5
MOST_WRITES = 20
SEE_SUMMARY = "error: not recorded\n  The evals summary below says why, and how to record it."


class Estimates:
    """`rows` is by node id. `shared` are those of fixtures."""

    def __init__(
        self, rows: dict[str, Estimate], shared: list[Estimate], cases: list[CaseResult]
    ) -> None:
        self.shared, self.cases = shared, cases
        own_change = {nodeid for nodeid, row in rows.items() if row["change"]}
        errors = [c for c in cases if c["outcome"] == "error" and c["nodeid"] not in own_change]
        self.behind_a_fixture = {
            case["nodeid"]: row | {"costs": row["costs"] + row["unplayed_costs"]}
            for case in errors
            if case["reason"] == "not recorded" and (row := rows.get(case["nodeid"]))
            if row["unplayed_costs"]
        }
        self.rows = rows = rows | self.behind_a_fixture
        self.stopped = [case for case in errors if case["nodeid"] not in self.behind_a_fixture]
        self.calling = [case for case in cases if calls_out(rows.get(case["nodeid"]))]
        self.all = [*shared, *(rows[case["nodeid"]] for case in self.calling)]
        self.new = [case for case in self.calling if not rows[case["nodeid"]]["has_recording"]]
        typical = self.typical_rows()
        self.guessed = [typical[setup(case)] for case in self.new if setup(case) in typical]
        self.unknown = [case for case in self.new if setup(case) not in typical]
        guessed = {case["nodeid"] for case in self.new if setup(case) in typical}
        known = [*shared, *(rows[c["nodeid"]] for c in self.calling if c["nodeid"] not in guessed)]
        self.spend = Spend.of_calls([cost for each in known for cost in each["costs"]])

    def typical_rows(self) -> dict[tuple[Any, ...], tuple[float, float]]:
        """The mean calls and cost of each suite's rows that have a priced recording."""
        found: defaultdict[tuple[Any, ...], list[Spend]] = defaultdict(list)
        left_out = {case["nodeid"] for case in (*self.new, *self.stopped)}
        for case in self.cases if self.new else ():
            if own := self.rows.get(case["nodeid"]):
                spend = Spend.of_calls(own["row_costs"])
            else:
                spend = Spend.total([Spend.of(case, role) for role in FIELDS])
            if case["nodeid"] not in left_out and spend.calls and not spend.unpriced:
                found[setup(case)].append(spend)
        return {
            key: (fmean(row.calls for row in rows), fmean(row.cost or 0 for row in rows))
            for key, rows in found.items()
        }

    @property
    def total(self) -> RunEstimate:
        calls = self.spend.calls + round(sum(calls for calls, _ in self.guessed))
        priced = self.cases and (self.guessed or self.spend.cost is not None)
        cost = (self.spend.cost or 0) + sum(cost for _, cost in self.guessed)
        return {"rows": len(self.calling), "calls": calls, "cost": cost if priced else None}

    def price(self) -> str:
        total, partial = self.total, self.unknown or self.stopped
        calls = f"{'at least' if partial else 'about'} {counted(total['calls'], 'model call')}"
        if total["cost"] is None:
            return f"{calls}, of unknown cost"
        least = partial or self.spend.unpriced
        return f"{calls} and {'at least' if least else 'about'} {money(total['cost'])}"

    def writes(self) -> Iterator[str]:
        for field, sentence in (
            ("writes", "It would send these writes to other services"),
            ("possible_writes", "It would send these writes again if new answers change them"),
        ):
            counts = Counter(write for each in self.all for write in each[field])  # type: ignore[literal-required]
            if counts:
                named = [f"{write} ({count:,}×)" for write, count in counts.most_common()]
                yield f"{sentence}: {listed(named, MOST_WRITES)}."
        new = {case["test"] for case in self.new}
        others = (self.rows.get(case["nodeid"]) for case in self.cases if case["test"] in new)
        if usual := sorted({write for row in others if row for write in row["row_writes"]}):
            yield f"New rows may send what the suite's others do: {listed(usual, MOST_WRITES)}."

    def dry_run_notes(self, config: pytest.Config, mode: str) -> Iterator[str]:
        if not self.cases:
            yield "No row ran, so there is no estimate."
            return
        rows = f"{len(self.calling):,} of {counted(len(self.cases), 'row')} would call out"
        price = f": {self.price()}" if any(map(calls_out, self.all)) else ""
        yield f"With --eval-mode={mode}, {rows}{price}."
        most = len(self.cases) if config.option.verbose > 0 else 10
        for suite, ids in by_suite(self.calling).items():
            yield f"  {suite}: {listed(ids, most)}"
        yield from self.writes()
        if reads := sum(each["other_calls"] for each in self.all):
            yield f"It would also make {counted(reads, 'call')} to other services and functions."
        if self.guessed:
            rows = counted(len(self.guessed), "row")
            yield f"With no recording to go by, {rows} counted as the mean of the suite's others."
        if self.behind_a_fixture:
            rows = counted(len(self.behind_a_fixture), "row")
            yield f"A shared fixture has changed, so {rows} that use it are counted in full."
        if self.unknown:
            yield (
                f"Cannot estimate {counted(len(self.unknown), 'row')} with no recording to go by "
                f"({ids_of(self.unknown)}). Only the first call of each is counted."
            )
        if self.stopped:
            yield (
                f"Cannot estimate {counted(len(self.stopped), 'row')} that ended in an error "
                f"({ids_of(self.stopped)}). The first: {self.stopped[0]['reason']}."
            )
        if self.spend.unpriced:
            yield f"Cannot estimate the cost of {counted(self.spend.unpriced, 'call')}."
        for first, *rest in filter(None, (each["explanation"] for each in self.shared)):
            yield from (f"In a shared fixture: {first}", *rest)
        yield from self.changes(fewest_rows=1)

    def replay_notes(self, config: pytest.Config) -> Iterator[str]:
        if not (stale := [case for case in self.cases if case["reason"] == "not recorded"]):
            return
        yield from self.changes(fewest_rows=2)
        if self.new:
            yield "--eval-dry-run also counts what a renamed row can reuse, which costs nothing."
        if len(self.unknown) < len(self.calling):
            yield f"Recording would take {self.price()}."
        yield from self.writes()
        record = command(config, list(dict.fromkeys(case["test"] for case in stale)), "record")
        yield f"To record the missing calls of {counted(len(stale), 'row')}, run: {record}"

    def groups(self, fewest_rows: int) -> list[list[CaseResult]]:
        """The rows that are stale for one reason, largest group first."""
        groups: defaultdict[str, list[CaseResult]] = defaultdict(list)
        for case in self.calling:
            if change := self.rows[case["nodeid"]]["change"]:
                groups[change].append(case)
        largest = sorted(groups.values(), key=len, reverse=True)[:MOST_CHANGES]
        return [group for group in largest if len(group) >= fewest_rows]

    def changes(self, fewest_rows: int) -> Iterator[str]:
        for group in self.groups(fewest_rows):
            first, *rest = self.rows[group[0]["nodeid"]]["explanation"]
            yield from (f"In {counted(len(group), 'row')} ({ids_of(group)}): {first}", *rest)

    def shorten_failures(self, reports: Iterable[Any]) -> None:
        """In the terminal, which has the summary. JUnit and the report keep each row's own."""
        explained = {case["nodeid"] for group in self.groups(2) for case in group}
        for report in reports:
            if report.nodeid in explained:
                report.longrepr = SEE_SUMMARY


def calls_out(estimate: Estimate | None) -> bool:
    return bool(estimate and (estimate["costs"] or estimate["writes"] or estimate["other_calls"]))


def setup(case: CaseResult) -> tuple[Any, ...]:
    return case["test"], case["model"]


def by_suite(cases: list[CaseResult]) -> dict[str, list[str]]:
    ids: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for case in cases:
        ids[case["suite"]][case["id"]] = None
    return {suite: list(each) for suite, each in ids.items()}


def ids_of(cases: list[CaseResult]) -> str:
    return listed(row_ids(cases), 3)
