"""A finished run as a case of the run record, with nothing private left in it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..core.plain import plain
from ..core.usage import usage_of
from .grading import HOME, Finding, reasons_of

if TYPE_CHECKING:
    from ..core.record import CaseResult, ScoreRecord
    from ..recording.call import Call
    from ..scoring.score import Score
    from .row_run import RowRun


def empty_result(identity: dict[str, Any], reason: str, detail: str) -> CaseResult:
    """An error for a row that nothing more is known of."""
    result = {
        **identity,
        **usage_of([]),
        **dict.fromkeys(("baseline", "input", "expected", "output", "latency", "recorded_on")),
        **{key: [] for key in ("tags", "reasons", "scores", "spans")},
        "outcome": "error",
        "reason": reason,
        "detail": detail,
        "tolerated": False,
    }
    return cast("CaseResult", result)


def case_result(run: RowRun) -> CaseResult:
    assert run.grade is not None
    (outcome, findings), sheet, case = run.grade, run.sheet, run.row.case
    calls = run.recording.own_calls
    printed = run.context.redactor.printed
    findings = [f._replace(reason=printed(f.reason), detail=printed(f.detail)) for f in findings]
    first = findings[0] if findings else None
    deciding = first.score if first and outcome == "miss" else sheet.last_tested
    expected = case.expected
    if deciding is not None and deciding.expected is not None:
        expected = deciding.expected if sheet.conversation or expected is None else expected
    if deciding is not None:
        output = deciding.output
    else:
        output = (
            first.output
            if first and first.output is not None
            else last_text(run.recording.application_calls)
        )
    free_text: dict[str, Any] = {
        "tags": tags_of(run),
        "reason": first and first.reason,
        "reasons": reasons_of(findings) if outcome == "miss" else [],
        "detail": details_of(findings, run.item.config.rootpath),
        "input": plain(case.input),
        "expected": plain(expected),
        "output": plain(output),
        "scores": [score_record(score) for score in sheet.made],
        "spans": run.recording.spans(),
    }
    if sheet.metrics:
        free_text["metrics"] = sheet.metrics
    if sheet.conversation:
        free_text["conversation"] = sheet.conversation
    if first and first.turn:
        free_text["turn"] = first.turn
    own = run.recording.application_calls
    if others := {call.model for call in own if call.model} - {run.identity["model"]}:
        free_text["called_models"] = sorted(others)
    result = {
        **run.identity,
        "outcome": outcome,
        "tolerated": run.tolerated and outcome == "miss",
        "baseline": baseline_outcome(run),
        **run.context.redactor.data(free_text),
        **usage_of([charge for call in calls if (charge := call.charge())]),
        "latency": sum(call.seconds for call in own) if own else None,
        "recorded_on": min((c.stored["recorded_on"] for c in calls if c.stored), default=None),
    }
    return cast("CaseResult", result)


def baseline_outcome(run: RowRun) -> str | None:
    accepted = run.suite.baseline and run.suite.baseline.accepted(run.identity)
    return None if accepted is None else "miss" if accepted else "pass"


def details_of(findings: Sequence[Finding], root: Path) -> str | None:
    if not findings:
        return None
    text = findings[0].detail
    if len(findings) > 1:
        text = "\n\n".join(f"{reasons_of([f])[0]}\n{f.detail}".strip() for f in findings)
    return text.replace(f"{root}{os.sep}", "").replace(HOME, f"~{os.sep}") or None


def tags_of(run: RowRun) -> list[str]:
    """A score's tags join the row's. `critical` does so only from a score that failed."""
    tags = list(run.case.tags)
    for score in run.sheet.made:
        tags += [tag for tag in score.tags if not (score.is_pass and tag == "critical")]
    return list(dict.fromkeys(tags))


def last_text(calls: Sequence[Call]) -> str | None:
    replies = [call.reply for call in calls if call.reply]
    return replies[-1].text if replies else None


def score_record(score: Score) -> ScoreRecord:
    record = {"passed": score.is_pass, **plain(score.evidence)}
    if score.reason:
        record["reason"] = score.reason
    if score.detail:
        record["detail"] = score.detail
    if score.turn:
        record["turn"] = score.turn
    return cast("ScoreRecord", record)
