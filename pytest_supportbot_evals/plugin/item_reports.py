"""A row's result as pytest shows it: passed, xfailed where tolerated, or failed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest

from ..core.wording import one_line
from ..rows.errors import error_finding
from ..rows.failure_text import finding_lines, input_lines
from ..rows.observed import Finding

if TYPE_CHECKING:
    from ..rows.verdict import RowResult
    from .row_run import RowRun


def pytest_should_see(raised: BaseException, run: RowRun) -> bool:
    """pytest is slow to render a traceback, so it gets only the exceptions that it needs."""
    result, option = run.result(), run.item.config.option
    return not result.tolerated and bool(
        result.outcome == "skipped"
        or result.findings[-1].traceback_helps
        or isinstance(raised, pytest.xfail.Exception)
        or run.item.get_closest_marker("xfail")
        or getattr(option, "usepdb", False)
        or getattr(option, "fulltrace", False)
    )


def observe_phase(run: RowRun, call: pytest.CallInfo[None], report: Any) -> None:
    raised = call.excinfo.value if call.excinfo else None
    if run.in_body:  # a report of pytest's `subtests` fixture
        if report.failed:
            run.observed.failures.append(Finding("subtest failed", str(raised)))
        return
    if call.when == "call":
        run.observed.xfail = hasattr(report, "wasxfail")
        if not run.body_ended:  # another plugin failed the item around its body
            run.end_body(raised)
        elif raised and run.result().outcome == "pass":
            run.observed.errors.append(error_finding(raised))
    elif call.when == "setup" and not raised:
        return
    elif run.job:
        run.job.wait()
    if raised and call.when != "call":
        run.fixture_raised(raised, set_up=call.when == "setup")
    if call.when == "teardown":
        run.close()
    show_result(run, report)


def show_result(run: RowRun, report: Any) -> None:
    """Each phase's report tells what is new since the one before."""
    result, before = run.result(), run.shown
    run.shown = result
    if result == before:
        return
    if result.fails:
        report.outcome = "failed"
        vars(report).pop("wasxfail", None)
        wants_traceback = result.findings[-1].traceback_helps or run.item.config.option.fulltrace
        if wants_traceback and hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("eval", _failure_text(run, result))
        elif not (wants_traceback and report.longrepr):
            report.longrepr = _failure_text(run, result)
    elif result.tolerated and report.when == "call":
        report.outcome, report.longrepr = "skipped", None
        report.wasxfail = one_line(
            "; ".join(result.reasons) or f"error: {result.findings[0].reason}"
        )


def _failure_text(run: RowRun, result: RowResult) -> str:
    place = ":".join(str(part) for part in (run.suite.dataset, run.case.line) if part)
    stopped = run.context.budget.stopped
    lines = [
        *finding_lines(result, stopped and run.rules.redact(stopped)),
        f"row {run.row.id}{f' at {place}' if place else ''}",
        *input_lines(run.row.case.input, run.observed.sheet.conversation),
        *filter(None, [result.objection]),
    ]
    return "\n".join(one_line(run.rules.redact(line), 1000) for line in lines)
