"""One row on one model, variant and repeat, while it runs."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from ..client.llm import LLM
from ..core.errors import FatalModelError, StoredFileError
from ..recording import stand_ins
from ..recording.model_calls import answered_by_a_cache
from ..recording.row_identity import RowIdentity
from ..recording.run_context import RunContext
from ..recording.scope import AFTER_THE_TEST
from ..recording.session import RecordingSession
from ..recording.writes import no_longer_sent
from ..rows.case_record import case_record
from ..rows.errors import error_finding
from ..rows.observed import Finding, Observed
from ..rows.verdict import RowResult, Rules, decide
from .exceptions import observe_in_fixture, observe_in_test
from .exposure import notice_failure
from .held_output import HoldingScope
from .options import command
from .suite import ROW, SuiteRow, cassette_folder, cassette_name

if TYPE_CHECKING:
    from ..core.record import CaseResult
    from ..scoring.customer import Customer
    from ..scoring.judge import Judge
    from .pool import Job

REDACTED_PASS = (
    "The row missed when it was recorded. It passes on the redacted replies, which proves "
    "nothing. To grade it again, run:\n  {}"
)


class RowRun:
    def __init__(
        self,
        item: pytest.Function,
        row: SuiteRow,
        identity: dict[str, Any],
        context: RunContext,
        rules: Rules,
    ) -> None:
        self.item, self.row, self.identity, self.context = item, row, identity, context
        self.suite, self.repeat = row.suite, row.repeat
        self.case = row.case.copy()
        self.function = item.obj  # pytest-asyncio swaps it while the item runs
        folder = cassette_folder(self.suite.folder, identity["model"], identity["variant"])
        cassette = f"{folder}/{cassette_name(row.id, row.repeat)}"
        path = None if self.suite.marker.live else f"{context.settings.cassettes}/{cassette}"
        about = {key: identity[key] for key in ("test", "id", "model", "variant", "repeat")}
        self.recording = RecordingSession(
            context, path, about, partial(command, item.config, [item.nodeid])
        )
        self.recording.row = RowIdentity(row.case, self.function)
        self.scope = HoldingScope(self.recording)
        self.observed = Observed(self.scope.sheet, row.case.tags)
        self.rules = rules
        self.after_report: list[Callable[[], object]] = []
        self.job: Job | None = None
        self.in_body = False
        self.fault: BaseException | None = None
        self.body_ended = False
        self.shown: RowResult | None = None
        self.closed = False

    @property
    def model(self) -> str:
        if self.identity["model"] is None:
            raise self.not_set_up("model", "models=[ID]")
        return str(self.identity["model"])

    @property
    def llm(self) -> LLM:
        return LLM(self.model, self.recording)

    @property
    def judge(self) -> Judge:
        from ..scoring.judge import Judge

        if not self.suite.judges:
            raise self.not_set_up("judge", "judges=[ID]")
        return Judge(self.suite.judges, self.recording)

    @property
    def customer(self) -> Customer:
        from ..scoring.customer import Customer

        if not self.suite.customer:
            raise self.not_set_up("customer", "customer=ID")
        return Customer(self.suite.customer, self.recording)

    def not_set_up(self, option: str, argument: str) -> FatalModelError:
        message = (
            f"{self.suite.test} needs a {option}. Pass --eval-{option}=ID, set eval_{option} in "
            f"the ini file, or give golden(..., {argument})."
        )
        return FatalModelError(message, reason=f"no {option} set")

    def own_fixtures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.suite.own_fixtures}

    def prefill(self) -> None:
        """Hand the item our own fixtures directly, which spares pytest setting them up."""
        self.item.funcargs[ROW] = self.row
        if fixtures := self.suite.row_fixtures:  # the row sets these up itself
            self.item.funcargs.update(dict.fromkeys(each.argname for each in fixtures))
        with suppress(FatalModelError):  # the fixture raises it again, once skip marks are weighed
            self.item.funcargs.update(self.own_fixtures())

    def in_scope(self) -> Generator[None]:
        """Wrap one phase of the item. A pooled row has its scope in its worker instead."""
        __tracebackhide__ = True
        if self.suite.pooled:
            return (yield)
        with self.scope:
            return (yield)

    def result(self) -> RowResult:
        return decide(self.observed, self.rules)

    def end_body(self, raised: BaseException | None) -> None:
        if self.body_ended:
            return
        self.body_ended = True
        self.observe_calls()
        if raised and raised is not self.fault:
            notice_failure(self.context.redactor, raised)
            observe_in_test(self.observed, raised, self.suite.marker.misses)
        for reason in stand_ins.missed_when_recorded(self.recording):
            detail = REDACTED_PASS.format(self.recording.command("rerecord"))
            self.observed.hidden_by_redaction.append(Finding(reason, detail))
        if (unverified := stand_ins.unverified(self.recording)) and not self.result().fails:
            self.observed.errors.append(error_finding(unverified))

    def fixture_raised(self, raised: BaseException, *, set_up: bool) -> None:
        if isinstance(raised, FatalModelError):
            self.context.budget.stop(str(raised))
        if set_up:
            self.observe_calls()
        notice_failure(self.context.redactor, raised)
        observe_in_fixture(self.observed, raised, set_up=set_up)

    def observe_calls(self) -> None:
        """A failed call counts whether or not the application let its exception through."""
        self.recording.settle()
        if (fault := self.recording.fault()) and fault is not self.fault:
            self.fault = fault
            self.observed.errors.append(error_finding(fault))

    def close(self) -> None:
        """No more calls will come, so the cassette is saved."""
        if self.closed:
            return
        self.closed, self.scope.refusal = True, AFTER_THE_TEST
        self.observe_calls()
        result = self.result()
        whole = self.body_ended and result.outcome in ("pass", "miss")
        if whole and result.outcome == "pass" and (unsent := no_longer_sent(self.recording)):
            self.observed.errors.append(error_finding(unsent))
        if whole and (cached := answered_by_a_cache(self.recording)):
            self.observed.errors.append(error_finding(cached))
            whole = False
        try:
            self.recording.save(whole=whole, missed=result.reasons)
        except StoredFileError as problem:
            self.context.budget.stop(str(problem))  # or more answers are paid for and lost
            self.observed.errors.append(error_finding(problem))

    def record(self) -> CaseResult | None:
        """None for a row that never ran. Breaks the cycles, so that its traffic is freed now."""
        sheet, result, case = self.observed.sheet, self.shown, None
        if result and (self.body_ended or result.outcome != "pass"):
            case = case_record(self.identity, self.row.case, sheet, self.recording, result)
        self.recording.release()
        sheet.made.clear()
        sheet.checks.clear()
        sheet.last_tested = self.job = None
        if case and result and result.outcome == "skipped" and self.rules.updating == "all":
            case["baseline"] = None  # the update takes it out
        return case
