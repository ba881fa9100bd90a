"""Gathering the rows' results, from this process or xdist workers, and ending the run."""

from __future__ import annotations

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from ..errors import EvalError
from ..files import write_atomically
from ..options import rerun_options
from ..plugin import SETTINGS
from ..recording.recorder import Recorder
from ..reports.formatting import counted, money
from ..reports.github import publish
from ..reports.terminal import print_scoreboard
from ..results.assemble import assemble
from .budget import Budget
from .notes import run_notes
from .outputs import write_outputs
from .plan import Plan
from .result import empty_result
from .upkeep import keep_baseline, prune

if TYPE_CHECKING:
    from ..results.record import CaseResult, Problem, RunInfo, RunRecord

SECONDS_BETWEEN_PROGRESS_LINES = 10
NO_TESTS_COLLECTED = pytest.ExitCode.NO_TESTS_COLLECTED


def controller_for(config: pytest.Config) -> Controller:
    controller = config.pluginmanager.get_plugin("eval-controller")
    if controller is None:
        controller = Controller(config)
        config.pluginmanager.register(controller, "eval-controller")
    return controller


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.settings = config, config.stash[SETTINGS]
        self.terminal: Any = config.pluginmanager.get_plugin("terminalreporter")
        self.plan: Plan = {"suites": {}, "rows": {}, "digest": None, "notes": []}
        self.budgets: dict[str, Budget] = {}
        self.results: dict[str, CaseResult] = {}
        self.failed: set[str] = set()
        self.problems: list[Problem] = []
        self.record: RunRecord | None = None
        self.html = None
        if config.getoption("htmlpath", None):
            from ..reports.html import attach

            self.html = attach(config)
        self.started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self.progress_shown = time.monotonic()

    def share(self, plan: Plan, budget: Budget) -> None:
        """The rows run in this process."""
        self.plan, self.budgets["main"] = plan, budget

    def receive_plan(self, plan: str) -> None:
        if not self.plan["rows"]:
            self.plan = json.loads(plan)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failed.add(report.nodeid)
            # xdist reports a crashed worker's item in no known phase.
            if (
                report.when not in ("setup", "call", "teardown")
                and report.nodeid in self.plan["rows"]
            ):
                identity = self.plan["rows"][report.nodeid]
                crashed = empty_result(identity, "worker crashed", str(report.longrepr))
                self.results[report.nodeid] = crashed
        if message := getattr(report, "eval_result", None):
            if isinstance(message, str):
                message = self.from_worker(json.loads(message))
                del report.eval_result
            if message["case"]:
                self.results[report.nodeid] = message["case"]
            if self.settings.mode != "replay":
                self.show_progress()

    def from_worker(self, message: dict[str, Any]) -> dict[str, Any]:
        budget = self.budgets[message["spending"][0]] = Budget(None)
        _, budget.spent, budget.unpriced_calls = message["spending"]
        budget.stopped = message["stopped"]
        for name, text in message.get("cassettes", {}).items():
            if text:
                self.attempt(write_atomically, self.settings.cassettes / name, text)
        return message

    def attempt(self, action: Any, *args: Any) -> None:
        try:
            action(*args)
        except EvalError as problem:
            self.problems.append({"kind": "other", "test": None, "message": str(problem)})

    @property
    def spent(self) -> float:
        return sum(budget.spent for budget in self.budgets.values())

    @property
    def unpriced_calls(self) -> int:
        return sum(budget.unpriced_calls for budget in self.budgets.values())

    def show_progress(self) -> None:
        if (
            self.terminal
            and time.monotonic() > self.progress_shown + SECONDS_BETWEEN_PROGRESS_LINES
        ):
            self.progress_shown = time.monotonic()
            done = f"{len(self.results)}/{len(self.plan['rows'])}"
            line = f"evals: {done} rows, {money(self.spent)} spent"
            if self.unpriced_calls:
                line += f", and {counted(self.unpriced_calls, 'call')} of unknown price"
            self.terminal.write_line(f"\n{line}")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        option = self.config.option
        if option.collectonly or getattr(option, "setuponly", False):
            yield
            return
        corrected = self.corrected_status(session.exitstatus)
        if corrected is not None:
            session.exitstatus = corrected
        self.record = self.make_record(session)
        self.attempt(write_outputs, self.record, self.config)
        gate = self.record["gate"]
        gate["problems"] += [p for p in self.problems if p not in gate["problems"]]
        gate["passed"] = not gate["problems"]
        self.fail_in_pytest(session, gate["problems"])
        if self.html:
            self.html.show(self.record)
        status = session.exitstatus
        yield
        if corrected is not None:  # syrupy puts the first status back
            session.exitstatus = status

    def corrected_status(self, status: int) -> int | None:
        if status == NO_TESTS_COLLECTED and self.plan["digest"]:
            return pytest.ExitCode.OK  # a shard may be empty
        if status == pytest.ExitCode.INTERRUPTED and any(b.stopped for b in self.budgets.values()):
            return pytest.ExitCode.TESTS_FAILED  # as it is without xdist
        return None

    def make_record(self, session: pytest.Session) -> RunRecord:
        plan, settings = self.plan, self.settings
        cases = [self.results[nodeid] for nodeid in plan["rows"] if nodeid in self.results]
        notes = [*plan["notes"], *run_notes(self.config, cases, self.unpriced_calls)]
        by_suite: defaultdict[str, list[CaseResult]] = defaultdict(list)
        for case in cases:
            by_suite[case["test"]].append(case)
        for test, rows in by_suite.items():
            self.attempt(notes.extend, keep_baseline(self.config, plan["suites"][test], rows))
            if settings.prune:
                notes += prune(settings.cassettes, plan["suites"][test], rows)
        self.find_problems(session, len(plan["rows"]) - len(cases))
        info: RunInfo = {
            "mode": settings.mode,
            "started": self.started,
            "commit": commit_of(self.config),
            "shard": None,
            "rerun_options": rerun_options(self.config)
            + ["--eval-mode=live"] * (settings.mode == "live"),
            "spent": self.spent,
            "notes": notes,
        }
        if shard := settings.shard:
            info["shard"] = {"index": shard[0], "count": shard[1], "plan": plan["digest"] or ""}
        redactor = Recorder(settings, Budget(None)).redactor
        info["notes"], info["rerun_options"] = redactor.data([notes, info["rerun_options"]])
        for problem in self.problems:
            problem["message"] = redactor.text(problem["message"])
        updating = self.config.getoption("update_snapshots", False)
        specs = [suite["spec"] for suite in plan["suites"].values()]
        gate = "strict" if updating else settings.gate
        return assemble(info, specs, cases, gate=gate, problems=self.problems)

    def find_problems(self, session: pytest.Session, rows_not_run: int) -> None:
        found: dict[str, Any] = {b.stopped: "stopped" for b in self.budgets.values() if b.stopped}
        if rows_not_run:
            found[f"{counted(rows_not_run, 'selected row')} did not run."] = "incomplete"
        graded = {id for id, case in self.results.items() if case["outcome"] in ("miss", "error")}
        if others := self.failed - graded:
            found[f"{counted(len(others), 'other test')} failed: {min(others)}"] = "other"
        elif session.exitstatus and not (self.failed or found):
            status = int(session.exitstatus)
            why = (
                "no test was selected"
                if status == NO_TESTS_COLLECTED
                else "see its output for the error"
            )
            found[f"pytest ended with exit code {status}: {why}."] = "other"
        self.problems += [{"kind": k, "test": None, "message": text} for text, k in found.items()]

    def fail_in_pytest(self, session: pytest.Session, problems: list[Problem]) -> None:
        """A gate that no row's own failure stands for fails as a test, so that all can see it."""
        messages: defaultdict[str, list[str]] = defaultdict(list)
        for problem in problems:
            if problem["kind"] in ("floor", "paired", "skipped") or not session.exitstatus:
                messages[problem["test"] or "evals"].append(problem["message"])
        for test, lines in messages.items():
            session.testscollected += 1
            fail_as_test(self.config, f"{test}::gate", "\n".join(lines))
        if problems and not session.exitstatus:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        # For each failure pytest searches all the reports of set-up and teardown for output.
        if self.failed and self.config.getoption("durations", None) is None:
            quiet = terminalreporter.stats.get("", [])
            quiet[:] = [report for report in quiet if report.sections]
        yield
        if self.record:
            print_scoreboard(terminalreporter, self.record)
            publish(self.record, self.config.rootpath, terminalreporter.write_line)


def fail_as_test(config: pytest.Config, nodeid: str, text: str) -> None:
    location = (nodeid.partition("::")[0], None, nodeid.partition("::")[2])
    config.hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    phases: Any = (
        ("setup", "passed", None),
        ("call", "failed", text),
        ("teardown", "passed", None),
    )
    for when, outcome, longrepr in phases:
        report = pytest.TestReport(nodeid, location, {}, outcome, longrepr, when)
        config.hook.pytest_runtest_logreport(report=report)
    config.hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)


def commit_of(config: pytest.Config) -> str | None:
    command = ["git", "rev-parse", "--short=12", "HEAD"]
    try:
        done = subprocess.run(command, cwd=config.rootpath, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode().strip() if done.returncode == 0 else None
