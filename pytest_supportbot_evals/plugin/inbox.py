"""The rows' results as they arrive, from this process or from xdist workers."""

from __future__ import annotations

import json
import time
from collections import Counter
from typing import TYPE_CHECKING, Any

import pytest

from ..core.budget import Budget
from ..core.errors import StoredFileError
from ..core.wording import counted, listed, money
from ..recording.store.folder import CassetteFolder
from ..rows.case_record import lost_case
from .entry import SETTINGS
from .plan import Plan

if TYPE_CHECKING:
    from ..core.record import CaseResult
    from ..recording.estimate import Estimate

SECONDS_BETWEEN_PROGRESS_LINES = 10


class Inbox:
    def __init__(self, config: pytest.Config) -> None:
        self.settings = config.stash[SETTINGS]
        self.terminal: Any = config.pluginmanager.get_plugin("terminalreporter")
        self.plan: Plan = {"suites": {}, "rows": {}, "digest": None, "notes": [], "vanished": {}}
        self.budgets: dict[str, Budget] = {}  # by process
        self.results: dict[str, CaseResult] = {}
        self.shared: dict[str, Any] = {}
        self.failed: set[str] = set()  # node ids, of ordinary tests too
        self.unwritten: list[str] = []
        self.folder = CassetteFolder(self.settings.cassettes)
        self.estimates: dict[str, Estimate] = {}  # by node id
        self.shared_estimates: dict[str, Estimate] = {}  # by cassette
        self.notes: dict[str, None] = {}
        self.writes: Counter[str] = Counter()
        self.next_progress_line = time.monotonic() + SECONDS_BETWEEN_PROGRESS_LINES
        self.quiet_reports_kept = 0

    @property
    def cases(self) -> list[CaseResult]:
        """In the order of collection, however they arrived."""
        return [self.results[nodeid] for nodeid in self.plan["rows"] if nodeid in self.results]

    @property
    def spent(self) -> float:
        return sum(budget.spent for budget in self.budgets.values())

    @property
    def unpriced_calls(self) -> int:
        return sum(budget.unpriced_calls for budget in self.budgets.values())

    @property
    def uncounted(self) -> list[str]:
        """What may have cost money that `spent` lacks."""
        unseen = sorted({each for budget in self.budgets.values() for each in budget.unseen})
        unpriced = f"{counted(self.unpriced_calls, 'call')} of unknown price"
        return [unpriced, *unseen] if self.unpriced_calls else unseen

    @property
    def reasons_to_stop(self) -> list[str]:
        return [budget.stopped for budget in self.budgets.values() if budget.stopped]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failed.add(report.nodeid)
            crashed = report.when not in ("setup", "call", "teardown")  # xdist knows no phase
            if crashed and (identity := self.plan["rows"].get(report.nodeid)):
                result = lost_case(identity, "worker crashed", str(report.longrepr))
                self.results[report.nodeid] = result
        if message := vars(report).pop("eval_result", None):
            message = self.from_worker(message) if isinstance(message, str) else message
            if news := message.get("stored"):
                self.take_news(**news)
            self.forget_quiet_reports()
            if message["estimate"]:
                self.estimates[report.nodeid] = message["estimate"]
            case = message["case"]
            earlier = self.results.get(report.nodeid)  # from another worker, with --dist=each
            if case and not (earlier and earlier["outcome"] == "miss"):
                self.shared.update(case.pop("shared", ()))
                self.results[report.nodeid] = case
            if self.settings.mode != "replay" and time.monotonic() > self.next_progress_line:
                self.show_progress()

    def forget_quiet_reports(self) -> None:
        """pytest keeps each set-up's and teardown's report, and searches all for each failure."""
        if self.terminal and self.terminal.config.getoption("durations", None) is None:
            quiet, start = self.terminal.stats.get("", []), self.quiet_reports_kept
            quiet[start:] = [r for r in quiet[start:] if r.sections or not hasattr(r, "eval_row")]
            self.quiet_reports_kept = len(quiet)

    def from_worker(self, text: str) -> Any:
        message, budget = json.loads(text), Budget(None)
        worker, budget.spent, budget.unpriced_calls, budget.stopped = message["budget"]
        budget.unseen = set(message["unseen"])
        self.budgets[worker] = budget
        return message

    def take_news(
        self,
        files: dict[str, str | None],
        released: list[str],
        notes: list[str],
        estimates: Any,
        writes: list[str],
    ) -> None:
        self.folder.released.update(released)
        self.shared_estimates.update(estimates)
        self.writes.update(writes)
        self.notes.update(dict.fromkeys(notes))
        for name, text in files.items():
            try:
                self.folder.write(self.settings.cassettes / name, text)
            except StoredFileError as problem:
                self.unwritten.append(str(problem))

    def show_progress(self) -> None:
        self.next_progress_line = time.monotonic() + SECONDS_BETWEEN_PROGRESS_LINES
        line = (
            f"evals: {len(self.results)}/{len(self.plan['rows'])} rows, {money(self.spent)} spent"
        )
        if self.uncounted:
            line += f", not counting {listed(self.uncounted, 3)}"
        if self.terminal:
            self.terminal.write_line(f"\n{line}")
