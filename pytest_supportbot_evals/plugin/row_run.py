"""One row on one model, variant and repeat, while it runs."""

from __future__ import annotations

import inspect
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from ..client.llm import LLM
from ..core.errors import EvalError, FatalModelError, StoredFileError
from ..recording.run_context import RunContext
from ..recording.session import RecordingSession
from .grading import Finding, Grade, error, from_score, grade, reasons_of
from .held_output import HoldingScope
from .options import command
from .suite import SuiteRow, cassette_folder, cassette_name

if TYPE_CHECKING:
    from ..scoring.judge import Judge
    from .pool import Job

REDACTED_PASS = (
    "The row missed when it was recorded. It passes on the redacted replies, which proves "
    "nothing. To grade it anew, run:\n  {}"
)


class RowRun:
    def __init__(
        self, item: pytest.Function, row: SuiteRow, identity: dict[str, Any], context: RunContext
    ) -> None:
        self.item, self.row, self.identity, self.context = item, row, identity, context
        self.suite, self.repeat = row.suite, row.repeat
        self.case = row.case.copy()
        self.function = item.obj  # pytest-asyncio swaps it while the item runs
        folder = cassette_folder(self.suite.folder, identity["model"], identity["variant"])
        self.cassette = f"{folder}/{cassette_name(row.id, row.repeat)}"
        path = None if self.suite.marker.live else f"{context.settings.cassettes}/{self.cassette}"
        about = {key: identity[key] for key in ("test", "id", "model", "variant", "repeat")}
        self.recording = RecordingSession(
            context, path, about, partial(command, item.config, [item.nodeid])
        )
        self.recording.row = row.case
        self.scope = HoldingScope(self.recording)
        self.sheet = self.scope.sheet
        self.pooled = False
        self.job: Job | None = None
        self.grade: Grade | None = None
        self.in_body = False
        self.checks_graded = 0
        self.tolerated = False
        self.saved: str | None = None
        self.closed = False

    @property
    def model(self) -> str:
        if self.identity["model"] is None:
            raise self.not_set_up("model", "models")
        return str(self.identity["model"])

    @property
    def llm(self) -> LLM:
        return LLM(self.model, self.recording)

    @property
    def judge(self) -> Judge:
        from ..scoring.judge import Judge

        if not self.suite.judges:
            raise self.not_set_up("judge", "judges")
        return Judge(self.suite.judges, self.recording)

    def not_set_up(self, option: str, argument: str) -> FatalModelError:
        message = (
            f"{self.suite.test} needs a {option}. Pass --eval-{option}=ID, set eval_{option} in "
            f"the ini file, or give golden(..., {argument}=[ID])."
        )
        return FatalModelError(message, reason=f"no {option} set")

    def own_fixtures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.suite.own_fixtures}

    def run_body(self, function: Any, fixtures: dict[str, Any], run_async: Any) -> None:
        """The same for a serial row and a pooled one."""
        __tracebackhide__ = True
        returned = function(**{name: fixtures[name] for name in self.suite.arguments})
        if inspect.iscoroutine(returned) and run_async:
            returned = run_async(returned)
        if returned is not None:
            raise EvalError(
                f"The test returned a {type(returned).__name__}, which tests nothing. "
                "Use `assert` in place of `return` or `yield`.",
                reason="test returned a value",
            )

    def prefill(self) -> None:
        """Hand the item our own fixtures directly, which spares pytest setting them up."""
        with suppress(FatalModelError):  # the fixture raises it again, once skip marks are weighed
            self.item.funcargs.update(self.own_fixtures())

    def in_scope(self) -> Generator[None]:
        """Wrap one phase of the item. A pooled row has its scope in its worker instead."""
        __tracebackhide__ = True
        if self.pooled:
            return (yield)
        with self.scope:
            return (yield)

    def release(self) -> None:
        """Break the cycles, so that a row's traffic is freed as soon as it has its result."""
        self.recording.calls.clear()
        self.sheet.made.clear()
        self.sheet.missed.clear()
        self.sheet.last_tested = self.job = None

    def conclude(self, raised: BaseException | None) -> Grade:
        """The test's body has ended."""
        self.recording.settle()
        self.grade = grade(raised, self.recording.fault(), self.sheet, self.suite.marker.misses)
        self.checks_graded = len(self.sheet.missed)
        if self.grade.outcome == "pass" and (reasons := self.recording.missed_before_redaction()):
            detail = REDACTED_PASS.format(self.recording.command("rerecord"))
            self.grade = Grade("miss", [Finding(reason, detail) for reason in reasons])
        return self.grade

    def close(self) -> None:
        """No more calls will come, so the cassette is saved."""
        if self.closed:
            return
        self.closed = True
        self.recording.settle()
        fault: BaseException | None = self.recording.fault()
        outcome, findings = self.grade or ("error", [])
        graded = outcome in ("pass", "miss")
        if graded and (in_teardown := self.sheet.missed[self.checks_graded :]):
            findings = [*findings, *map(from_score, in_teardown)]
            self.grade = Grade("miss", findings)
        try:
            self.saved = self.recording.save(
                whole=graded and not fault, missed=reasons_of(findings)
            )
        except StoredFileError as problem:
            self.context.budget.stop(str(problem))  # or more answers are paid for and lost
            fault = problem
        if fault and not (self.grade and self.grade.outcome == "error"):
            self.grade = error(fault)
