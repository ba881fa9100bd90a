"""The end of a run, in the controlling process: the run record, and every output made from it."""

from __future__ import annotations

import json
import os
import subprocess
import time
from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..core.budget import Budget
from ..core.errors import EvalError
from ..core.files import write_atomically
from ..recording.beyond_rows import guard_until_exit
from ..recording.run_context import RunContext
from ..reports.github import publish
from ..reports.terminal import print_summary
from ..results.assemble import assemble
from ..results.storage import save_record
from .base_run import BaseRun
from .baselines import stale_baselines
from .dry_run import print_dry_run
from .entry import IMPORTS, SETTINGS
from .inbox import Inbox
from .notes import run_notes
from .options import is_narrowed, launcher, rerun_options
from .plan import Plan
from .run_status import (
    corrected_status,
    fail_in_pytest,
    forget_passed_gates,
    problem,
    problems_beside_rows,
)
from .stored_files import keep_files, remove_earlier_outputs
from .without_model import nothing_to_record, recordings_of_the_bot

if TYPE_CHECKING:
    from ..core.record import RunInfo, RunRecord
    from .estimates import Estimates


def controller_for(config: pytest.Config) -> Controller:
    controller = config.pluginmanager.get_plugin("eval-controller")
    if controller is None:
        controller = Controller(config)
        config.pluginmanager.register(controller.inbox)
        config.pluginmanager.register(controller, "eval-controller")
    return controller


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.settings = config, config.stash[SETTINGS]
        self.started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self.inbox = Inbox(config)
        self.base = BaseRun(config, self.settings)
        if not (config.option.collectonly or config.option.setuponly):
            remove_earlier_outputs(self.settings)
        self.context: RunContext | None = None
        self.record: RunRecord | None = None
        self.html = None
        if config.getoption("htmlpath", None):
            from .html_report import attach

            self.html = attach(config)

    def share(self, plan: Plan, context: RunContext) -> None:
        """The rows run in this process."""
        self.inbox.plan, self.inbox.budgets["main"] = plan, context.budget
        self.context = context

    def receive_plan(self, plan: str) -> None:
        if not self.inbox.plan["rows"]:
            self.inbox.plan = json.loads(plan)
            if IMPORTS in self.config.stash:  # a conftest file may have imported the application
                self.inbox.budgets["main"] = self.config.stash[IMPORTS].context.budget
                guard_until_exit(self.settings)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        option = self.config.option
        if self.settings.mode in ("record", "rerecord"):
            self.inbox.folder.tidy()
        if (
            option.collectonly
            or option.setuponly
            or session.exitstatus == pytest.ExitCode.USAGE_ERROR
        ):
            return (yield)
        if (corrected := corrected_status(session.exitstatus, self.inbox)) is not None:
            session.exitstatus = corrected
        self.record = record = self.make_record(session.exitstatus)
        try:
            self.write_files(record)
        except EvalError as unwritten:
            record["gate"]["problems"].append(problem("other", str(unwritten)))
            record["gate"]["passed"] = False
        fail_in_pytest(session, record["gate"]["problems"])
        if self.html:
            self.html.show(record)
        status = session.exitstatus
        yield
        forget_passed_gates(self.config, self.inbox.plan["suites"], self.inbox.failed)
        if corrected is not None:  # syrupy puts the first status back
            session.exitstatus = status
        return None

    @cached_property
    def estimates(self) -> Estimates | None:
        inbox = self.inbox
        if not (self.settings.dry_run or any(c["reason"] == "not recorded" for c in inbox.cases)):
            return None
        from .estimates import Estimates

        return Estimates(inbox.estimates, [*inbox.shared_estimates.values()], inbox.cases)

    def make_record(self, status: int) -> RunRecord:
        inbox, settings = self.inbox, self.settings
        plan, cases = inbox.plan, inbox.cases
        notes, estimates = [*plan["notes"], *inbox.notes], self.estimates
        problems = problems_beside_rows(status, inbox)
        if estimates and settings.dry_run:
            notes += estimates.dry_run_notes(self.config, settings.dry_run)
            cases = []
        elif estimates:
            notes += estimates.replay_notes(self.config)
        notes += run_notes(self.config, cases, inbox.unpriced_calls)
        notes += nothing_to_record(inbox)
        problems = [*stale_baselines(self.config, cases), *recordings_of_the_bot(inbox), *problems]
        try:
            notes.extend(() if settings.dry_run else keep_files(self.config, plan, cases))
        except EvalError as unwritten:
            problems.append(problem("other", str(unwritten)))
        redactor = (self.context or RunContext(settings, Budget(None))).redactor
        mode = ["--eval-mode=live"] if settings.mode == "live" else []
        info: RunInfo = {
            "mode": settings.mode,
            "started": self.started,
            "commit": commit_of(self.config),
            "shard": None,
            "narrowed": is_narrowed(self.config),
            "folder": Path(
                os.path.relpath(self.config.invocation_params.dir, self.config.rootpath)
            ).as_posix(),
            "launcher": launcher(self.config),
            "rerun_options": redactor.data(rerun_options(self.config) + mode),
            "spent": inbox.spent,
            "uncounted": redactor.data(inbox.uncounted),
            "writes": redactor.data(dict(inbox.writes.most_common())),
            "notes": redactor.data(notes),
            "demo": settings.demo,
            "shared": redactor.data(inbox.shared),  # a key may have been learnt after its first use
        }
        if shard := settings.shard:
            info["shard"] = {"index": shard[0], "count": shard[1], "plan": plan["digest"] or ""}
        specs = [suite["spec"] for suite in plan["suites"].values()]
        gate = "strict" if self.config.getoption("update_snapshots", False) else settings.gate
        record = assemble(info, specs, cases, gate=gate, problems=redactor.data(problems))
        if estimates and settings.dry_run:
            record["estimate"] = estimates.total
        else:
            self.base.add_changes(record, redactor)
        return record

    def write_files(self, record: RunRecord) -> None:
        if self.settings.json:
            save_record(record, self.settings.json)
        if self.settings.markdown:
            from ..reports.markdown import render_markdown

            write_atomically(self.settings.markdown, render_markdown(record))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        if self.record and self.estimates:
            self.estimates.shorten_failures(terminalreporter.stats.get("failed", ()))
        yield
        if not (record := self.record):
            return
        if "estimate" in record:
            print_dry_run(terminalreporter, record)
        elif record["cases"] or record["notes"]:
            print_summary(terminalreporter, record, has_page=bool(self.html))
        if record["cases"] or not record["gate"]["passed"]:
            publish(record, self.config.rootpath, terminalreporter.write_line)


def commit_of(config: pytest.Config) -> str | None:
    command = ["git", "rev-parse", "--short=12", "HEAD"]
    try:
        done = subprocess.run(command, cwd=config.rootpath, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode().strip() if done.returncode == 0 else None
