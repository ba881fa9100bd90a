"""A row's outcome as pytest shows it: passed, xfailed where tolerated, or failed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

from ..errors import SetupError
from ..reports.formatting import one_line
from ..scorers.score import Score
from .grading import Finding, Grade, error, reasons_of
from .result import tags_of
from .tolerance import failure_text, objection

if TYPE_CHECKING:
    from .trial import Trial


def concluded(trial: Trial, raised: BaseException | None) -> bool:
    """Grade the row. True if pytest should see the exception, and render its slow traceback."""
    outcome, findings = trial.grade or trial.conclude(raised)
    trial.tolerated = outcome == "miss" and objection(trial) is None
    if raised is None or trial.tolerated:
        return False
    option = trial.item.config.option
    return bool(
        outcome == "skipped"
        or findings[-1].traceback_helps
        or isinstance(raised, pytest.xfail.Exception)
        or trial.item.get_closest_marker("xfail")
        or getattr(option, "usepdb", False)
        or getattr(option, "fulltrace", False)
    )


def amend_report(trial: Trial, call: pytest.CallInfo[None], report: Any) -> None:
    raised = call.excinfo.value if call.excinfo else None
    before = trial.grade
    if call.when == "teardown":
        if raised and not report.skipped and not (before and before.outcome == "error"):
            trial.grade = error(raised, in_fixture=True)
        if trial.job:
            trial.job.wait()
        trial.close()
        if trial.grade and trial.grade is not before:
            trial.tolerated = trial.grade.outcome == "miss" and objection(trial) is None
            if not trial.tolerated:
                show_failure(trial, report)
    elif trial.in_body:  # a report of pytest's `subtests` fixture
        if report.failed:
            trial.sheet.missed.append(Score(False, "subtest failed", str(raised)))
    elif call.when == "call":
        if before is None:  # another plugin failed the item around its body
            trial.conclude(raised)
        elif raised and before.outcome == "pass":
            trial.grade = error(raised)
        show_outcome(trial, report)
    elif raised:
        if trial.job:
            trial.job.wait()
        if isinstance(raised, pytest.skip.Exception | pytest.xfail.Exception):
            trial.grade = Grade("skipped", [Finding(str(raised), "")])
        else:
            if isinstance(raised, SetupError):
                trial.recorder.budget.stop(str(raised))
            trial.grade = error(trial.tape.fault() or raised, in_fixture=True)
            show_failure(trial, report)


def show_outcome(trial: Trial, report: Any) -> None:
    assert trial.grade is not None
    outcome, findings = trial.grade
    if outcome == "miss" and hasattr(report, "wasxfail") and "critical" not in tags_of(trial):
        trial.tolerated = True  # by the user's own xfail
    if trial.tolerated and outcome == "miss":
        report.outcome, report.longrepr = "skipped", None
        reasons = trial.recorder.redactor.printed("; ".join(reasons_of(findings)))
        report.wasxfail = one_line(reasons)
    elif outcome in ("miss", "error"):
        show_failure(trial, report)


def show_failure(trial: Trial, report: Any) -> None:
    assert trial.grade is not None
    report.outcome = "failed"
    vars(report).pop("wasxfail", None)
    wants_traceback = trial.grade.findings[-1].traceback_helps or trial.item.config.option.fulltrace
    if wants_traceback and hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("eval", failure_text(trial))
    elif not (wants_traceback and report.longrepr):
        report.longrepr = failure_text(trial)
