"""The hooks that take each eval item from set-up to result, in the process that runs it."""

from __future__ import annotations

import json
from collections.abc import Generator
from contextlib import ExitStack
from functools import partial
from typing import Any

import pytest

from ..core.errors import EvalError
from ..core.files import without_local_paths
from ..recording.beyond_rows import guard_until_exit
from ..recording.stand_in_keys import STAND_IN
from ..results.cases import suite_key
from ..rows.observed import Finding
from ..rows.verdict import Rules
from .collection import Collection
from .entry import ROW_RUN, SETTINGS, imports_for
from .eval_state import EvalState
from .fixture_cassettes import FixtureCassettes
from .fixture_users import FixtureUsers
from .held_output import current_streams
from .item_reports import observe_phase, pytest_should_see
from .leftovers import CurrentInputs, Leftovers
from .options import baseline_update, refuse_moved_root
from .row_run import RowRun
from .scheduler import Scheduler
from .scrubbing import Scrubber
from .shared_budget import TotalFromController
from .suite import row_of

SECONDS_TO_FINISH_AFTER_CTRL_C = 2
EARLIER_MISS = pytest.StashKey[list[Finding]]()


def runner_for(config: pytest.Config) -> Runner:
    """The first golden test switches the plugin on."""
    try:
        return config.pluginmanager.get_plugin("eval-runner") or Runner(config)
    except EvalError as problem:
        raise pytest.UsageError(str(problem)) from None


class Runner:
    def __init__(self, config: pytest.Config) -> None:
        refuse_moved_root(config)
        self.config, self.settings = config, config.stash[SETTINGS]
        self.worker: dict[str, Any] | None = getattr(config, "workerinput", None)
        self.imports = imports_for(config, self.settings)
        self.context, self.budget = self.imports.context, self.imports.context.budget
        if channel := (self.worker or {}).get("eval_budget_channel"):
            self.budget.total = TotalFromController(channel)
        self.collection = Collection(config, self.context)
        self.scrubber = Scrubber(self.context.redactor)
        self.state = EvalState(config, self.context)
        self.updating = baseline_update(config)
        self.scheduler = Scheduler(self.budget)
        self.context.redactor.learn(STAND_IN)
        if self.worker and self.worker["eval_elsewhere"]:
            self.context.folder.outbox = {}
        self.cleanup = ExitStack()
        self.cleanup.callback(self.scheduler.close)
        for part in (self.scrubber, self.collection):
            config.pluginmanager.register(part)
        config.pluginmanager.register(self, "eval-runner")
        if self.settings.dry_run:
            from .dry_run import DryRun

            config.pluginmanager.register(DryRun())
        if not self.worker:
            from .controller import controller_for

            controller_for(config).share(self.collection.plan, self.context)

    def around_import(self) -> Generator[None, Any, Any]:
        with self.imports.of_eval_file():
            report = yield
        self.context.redactor.learn_environment()  # again, as it may have loaded a .env file
        self.scrubber.scrub(report)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.collection.finish(session.items)
        root, plan = self.config.rootpath, self.collection.plan
        users = FixtureUsers(root, self.settings.cassettes, plan)
        self.fixture_cassettes = FixtureCassettes(self.context, [*self.collection.selected], users)
        inputs = CurrentInputs(self.collection.selected, self.context.redactor)
        self.context.is_left_over = partial(Leftovers(root, plan).is_left_over, inputs=inputs)
        if self.collection.selected:
            guard_until_exit(self.settings)
        self.imports.close()
        if self.collection.selected:
            self.config.pluginmanager.register(self.fixture_cassettes)
            notes = self.scheduler.plan(session, self.collection.selected, self.new_run)
            self.collection.plan["notes"] += notes
        if self.worker:
            self.worker["eval_plan_channel"].send(json.dumps(self.collection.plan))

    def shareable(self, text: str) -> str:
        return without_local_paths(self.context.redactor.printed(text), self.config.rootpath)

    def new_run(self, item: Any) -> RowRun:
        row = row_of(item)
        assert row is not None
        identity: Any
        identity, suite = self.collection.plan["rows"][item.nodeid], row.suite
        marker = suite.marker
        rules = Rules(
            has_floor=marker.min_pass_rate is not None,
            named_floors=marker.floors,
            has_baseline=marker.baseline,
            accepted=suite.baseline.accepted(identity) if suite.baseline else None,
            updating=self.updating,
            paired=suite_key(identity) in self.collection.paired,
            allows_outages=bool(suite.max_error_rate) and self.settings.mode == "live",
            redact=self.shareable,
        )
        run = RowRun(item, row, identity, self.context, rules)
        run.observed.earlier_miss += item.stash.get(EARLIER_MISS, ())
        return run

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> Generator[None]:
        __tracebackhide__ = True
        if not row_of(item):
            self.state.leave()
            self.fixture_cassettes.running = None
            return (yield)
        self.state.enter()
        run = item.stash.get(ROW_RUN, None) or item.stash.setdefault(ROW_RUN, self.new_run(item))
        run.prefill()
        self.fixture_cassettes.running = run.suite
        yield from run.in_scope()
        if self.fixture_cassettes.faults and (fault := self.fixture_cassettes.fault_for(run.suite)):
            raise fault

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        __tracebackhide__ = True
        if not (run := item.stash.get(ROW_RUN, None)):
            return (yield)
        run.in_body = True
        try:
            yield from run.in_scope()
        except (KeyboardInterrupt, pytest.exit.Exception):
            raise
        except BaseException as raised:
            run.end_body(raised)
            if pytest_should_see(raised, run):
                raise
        else:
            run.end_body(None)
        finally:
            run.in_body = False
        return []

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        __tracebackhide__ = True
        if not (run := pyfuncitem.stash.get(ROW_RUN, None)):
            return None
        if run.observed.earlier_miss:
            return True
        if run.suite.pooled and not run.job:
            self.state.allow_overlap()
        return self.scheduler.run(run) or None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: Any) -> Generator[None]:
        __tracebackhide__ = True
        if not (run := item.stash.get(ROW_RUN, None)):
            return (yield)
        if nextitem is None:
            # First, as the rows in flight still need their fixtures.
            self.scheduler.wind_down(self.settings.timeout)
        while run.after_report:
            run.after_report.pop()()
        return (yield from run.in_scope())

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if run := item.stash.get(ROW_RUN, None):
            report.eval_row = True
            observe_phase(run, call, report)
            if self.budget.stopped and report.failed:
                item.session.shouldfail = "the evals stopped early"
            if call.when == "teardown":
                del item.stash[ROW_RUN]
                if (result := run.shown) and result.outcome == "miss" and result.fails:
                    item.stash[EARLIER_MISS] = [Finding(reason) for reason in result.reasons]
                report.eval_result = self.message_for_controller(run)
        self.scrubber.scrub(report)
        return report

    def message_for_controller(self, run: RowRun) -> Any:
        message: dict[str, Any] = {"estimate": run.recording.estimate(), "case": run.record()}
        if self.settings.mode != "replay" or self.context.estimates or self.context.writes:
            message["stored"] = self.context.take_news()
        if not self.worker:
            return message
        budget = self.budget
        stopped = self.context.redactor.data(budget.stopped)
        message["budget"] = [self.worker["workerid"], budget.spent, budget.unpriced_calls, stopped]
        message["unseen"] = sorted(budget.unseen)
        return json.dumps(message)  # one ASCII string, as other values can crash a worker

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:
        self.state.uncaptured = current_streams()
        try:
            return (yield)
        finally:
            if not self.scheduler.wind_down(SECONDS_TO_FINISH_AFTER_CTRL_C):
                self.cleanup.pop_all()  # those rows still need the event loop
            self.state.finish(only_evals=len(self.collection.plan["rows"]) == len(session.items))

    def pytest_unconfigure(self) -> None:
        self.cleanup.close()
