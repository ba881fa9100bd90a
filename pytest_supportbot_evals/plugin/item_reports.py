"""A row's outcome as pytest shows it: passed, xfailed where tolerated, or failed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

from ..core.errors import FatalModelError
from ..core.wording import one_line
from ..scoring.score import Score
from .grading import Finding, Grade, error, reasons_of
from .result import tags_of
from .tolerance import failure_text, objection

if TYPE_CHECKING:
    from .row_run import RowRun


def concluded(run: RowRun, raised: BaseException | None) -> bool:
    """Grade the row. True if pytest should see the exception, and render its slow traceback."""
    outcome, findings = run.grade or run.conclude(raised)
    run.tolerated = outcome == "miss" and objection(run) is None
    if raised is None or run.tolerated:
        return False
    option = run.item.config.option
    return bool(
        outcome == "skipped"
        or findings[-1].traceback_helps
        or isinstance(raised, pytest.xfail.Exception)
        or run.item.get_closest_marker("xfail")
        or getattr(option, "usepdb", False)
        or getattr(option, "fulltrace", False)
    )


def amend_report(run: RowRun, call: pytest.CallInfo[None], report: Any) -> None:
    raised = call.excinfo.value if call.excinfo else None
    before = run.grade
    if call.when == "teardown":
        if raised and not report.skipped and not (before and before.outcome == "error"):
            run.grade = error(raised, in_fixture=True)
        if run.job:
            run.job.wait()
        run.close()
        if run.grade and run.grade is not before:
            run.tolerated = run.grade.outcome == "miss" and objection(run) is None
            if not run.tolerated:
                show_failure(run, report)
    elif run.in_body:  # a report of pytest's `subtests` fixture
        if report.failed:
            run.sheet.missed.append(Score(False, "subtest failed", str(raised)))
    elif call.when == "call":
        if before is None:  # another plugin failed the item around its body
            run.conclude(raised)
        elif raised and before.outcome == "pass":
            run.grade = error(raised)
        show_outcome(run, report)
    elif raised:
        if run.job:
            run.job.wait()
        if isinstance(raised, pytest.skip.Exception | pytest.xfail.Exception):
            run.grade = Grade("skipped", [Finding(str(raised), "")])
        else:
            if isinstance(raised, FatalModelError):
                run.context.budget.stop(str(raised))
            run.grade = error(run.recording.fault() or raised, in_fixture=True)
            show_failure(run, report)


def show_outcome(run: RowRun, report: Any) -> None:
    assert run.grade is not None
    outcome, findings = run.grade
    if outcome == "miss" and hasattr(report, "wasxfail") and "critical" not in tags_of(run):
        run.tolerated = True  # by the user's own xfail
    if run.tolerated and outcome == "miss":
        report.outcome, report.longrepr = "skipped", None
        reasons = run.context.redactor.printed("; ".join(reasons_of(findings)))
        report.wasxfail = one_line(reasons)
    elif outcome in ("miss", "error"):
        show_failure(run, report)


def show_failure(run: RowRun, report: Any) -> None:
    assert run.grade is not None
    report.outcome = "failed"
    vars(report).pop("wasxfail", None)
    wants_traceback = run.grade.findings[-1].traceback_helps or run.item.config.option.fulltrace
    if wants_traceback and hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("eval", failure_text(run))
    elif not (wants_traceback and report.longrepr):
        report.longrepr = failure_text(run)
