"""A finished trial as a case of the run record, with nothing private left in it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..plain import plain
from .grading import HOME, Finding, reasons_of

if TYPE_CHECKING:
    from ..recording.call import Call
    from ..results.record import CaseResult, ScoreRecord, Usage
    from ..scorers.score import Score
    from .trial import Trial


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


def case_result(trial: Trial) -> CaseResult:
    assert trial.grade is not None
    (outcome, findings), sheet, case = trial.grade, trial.sheet, trial.row.case
    calls = trial.tape.own_calls
    printed = trial.recorder.redactor.printed
    findings = [f._replace(reason=printed(f.reason), detail=printed(f.detail)) for f in findings]
    first = findings[0] if findings else None
    deciding = first.score if first and outcome == "miss" else sheet.last_tested
    expected = case.expected
    if deciding is not None and deciding.expected is not None:
        expected = deciding.expected if sheet.conversation or expected is None else expected
    if deciding is not None:
        output = deciding.output
    else:
        output = first.output if first and first.output is not None else last_text(calls)
    free_text: dict[str, Any] = {
        "tags": tags_of(trial),
        "reason": first and first.reason,
        "reasons": reasons_of(findings) if outcome == "miss" else [],
        "detail": details_of(findings, trial.item.config.rootpath),
        "input": plain(case.input),
        "expected": plain(expected),
        "output": plain(output),
        "scores": [score_record(score) for score in sheet.made],
        "spans": trial.tape.spans(),
    }
    if sheet.metrics:
        free_text["metrics"] = sheet.metrics
    if sheet.conversation:
        free_text["conversation"] = sheet.conversation
    if first and first.turn:
        free_text["turn"] = first.turn
    own = [call for call in calls if call.kind != "judge"]
    if others := {call.model for call in own if call.model} - {trial.identity["model"]}:
        free_text["called_models"] = sorted(others)
    result = {
        **trial.identity,
        "outcome": outcome,
        "tolerated": trial.tolerated and outcome == "miss",
        "baseline": baseline_outcome(trial),
        **trial.recorder.redactor.data(free_text),
        **usage_of(calls),
        "latency": sum(call.seconds for call in own) if own else None,
        "recorded_on": min((c.stored["recorded_on"] for c in calls if c.stored), default=None),
    }
    return cast("CaseResult", result)


def baseline_outcome(trial: Trial) -> str | None:
    accepted = trial.suite.baseline and trial.suite.baseline.accepted(trial.identity)
    return None if accepted is None else "miss" if accepted else "pass"


def details_of(findings: Sequence[Finding], root: Path) -> str | None:
    if not findings:
        return None
    text = findings[0].detail
    if len(findings) > 1:
        text = "\n\n".join(f"{reasons_of([f])[0]}\n{f.detail}".strip() for f in findings)
    return text.replace(f"{root}{os.sep}", "").replace(HOME, f"~{os.sep}") or None


def tags_of(trial: Trial) -> list[str]:
    """A score's tags join the row's. `critical` does so only from a score that failed."""
    tags = list(trial.case.tags)
    for score in trial.sheet.made:
        tags += [tag for tag in score.tags if not (score.untested and tag == "critical")]
    return list(dict.fromkeys(tags))


def last_text(calls: Sequence[Call]) -> str | None:
    replies = [call.reply for call in calls if call.reply and call.kind != "judge"]
    return replies[-1].text if replies else None


def score_record(score: Score) -> ScoreRecord:
    record = {"passed": score.untested, **plain(score.evidence)}
    if score.reason:
        record["reason"] = score.reason
    if score.detail:
        record["detail"] = score.detail
    if score.turn:
        record["turn"] = score.turn
    return cast("ScoreRecord", record)


def usage_of(calls: Sequence[Call]) -> Usage:
    answered = [(call.kind == "judge", call.reply) for call in calls if call.reply]
    own = [reply for by_judge, reply in answered if not by_judge]
    costs = [reply.cost for reply in own]
    judge_costs = [reply.cost for by_judge, reply in answered if by_judge]
    return {
        "calls": len(costs),
        "cost": known_sum(costs) if costs else 0.0,
        "unpriced_calls": costs.count(None),
        "judge_calls": len(judge_costs),
        "judge_cost": known_sum(judge_costs) if judge_costs else 0.0,
        "unpriced_judge_calls": judge_costs.count(None),
        "cost_sources": sorted({call.cost_source for call in calls if call.cost_source}),
        "input_tokens": known_sum([reply.usage.input_tokens for reply in own]),
        "output_tokens": known_sum([reply.usage.output_tokens for reply in own]),
    }


def known_sum(values: list[Any]) -> Any:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
