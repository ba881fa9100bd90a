"""A finished row as a case of the run record, with nothing private left in it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from ..core.plain import plain
from ..core.usage import usage_of
from ..recording.model_calls import possible_bots
from ..recording.traffic import TrafficReader
from .observed import Finding

if TYPE_CHECKING:
    from ..core.record import CaseResult, ScoreRecord
    from ..datasets.case import Case
    from ..recording.session import RecordingSession
    from ..scoring.score import Score, Scoresheet
    from .verdict import RowResult


def lost_case(identity: dict[str, Any], reason: str, detail: str) -> CaseResult:
    """An error for a row that nothing more is known of."""
    case = {
        **identity,
        **usage_of([]),
        **dict.fromkeys(("input", "expected", "output", "latency", "recorded_on")),
        **{key: [] for key in ("tags", "reasons", "scores", "spans")},
        "outcome": "error",
        "reason": reason,
        "detail": detail,
        "tolerated": False,
    }
    return cast("CaseResult", case)


def case_record(
    identity: dict[str, Any],
    row: Case,
    sheet: Scoresheet,
    session: RecordingSession,
    result: RowResult,
) -> CaseResult:
    calls, own = session.own_calls, session.application_calls
    first = result.findings[0] if result.findings else None
    deciding = first.score if first and result.outcome == "miss" else sheet.last_tested
    expected = row.expected
    if deciding is not None and deciding.expected is not None:
        of_one_field = isinstance(expected, dict) and not isinstance(deciding.expected, dict)
        if sheet.conversation or expected is None or of_one_field:
            expected = deciding.expected
    outputs = _distinct_outputs(sheet)
    if deciding is not None and (sheet.conversation or not _is_bare(deciding)):
        output = deciding.output
    elif first and first.output is not None:
        output = first.output
    elif deciding is not None and outputs:
        output = outputs[0]
    else:
        output = next((call.reply.text for call in reversed(own) if call.reply), None)
    names = {score: name for name, score in sheet.checks}
    traffic = TrafficReader(session.run.redactor)
    free_text: dict[str, Any] = {
        "tags": list(result.tags),
        "input": plain(row.input),
        "expected": plain(expected),
        "output": plain(output),
        "scores": [_score_record(score, names.get(score)) for score in sheet.made],
        "spans": session.spans(traffic),
    }
    if_present = {
        "metrics": sheet.metrics,
        "conversation": sheet.conversation,
        "outputs": len(outputs) > 1 and outputs,
        "checks": result.checks,
        "fixed": list(result.fixed),
        "traceback": first and first.traceback,
        "turn": first and first.turn,
        "services": possible_bots(session),
        "live_calls": sum(call.live for call in calls),
        "called_models": sorted({call.model for call in own if call.model} - {identity["model"]}),
    }
    free_text |= {name: value for name, value in if_present.items() if value}
    case = {
        **identity,
        "outcome": result.outcome,
        "tolerated": result.tolerated,
        "reason": first and (f"{first.check}: " if first.check else "") + first.reason,
        "reasons": list(result.reasons),
        "detail": _detail(result.findings),
        **session.run.redactor.data(free_text),
        **usage_of([charge for call in calls if (charge := call.charge())]),
        "shared": traffic.shared,
        "latency": sum(call.seconds for call in own) if own else None,
        "recorded_on": min((c.stored["recorded_on"] for c in calls if c.stored), default=None),
    }
    return cast("CaseResult", case)


def _is_bare(score: Score) -> bool:
    """As from `check(seconds < 3)`, which says nothing about what the application answered."""
    return score.output is None and score.expected is None and score.evidence.keys() <= {"panel"}


def _distinct_outputs(sheet: Scoresheet) -> list[Any]:
    """`output` depends on which score missed. These line up between two runs of a row."""
    given = {id(score.output): score.output for score in sheet.made if score.output is not None}
    if len(given) < 2:
        return list(given.values())
    outputs = plain(list(given.values()))
    return list({repr(output): output for output in outputs}.values())


def _detail(findings: Sequence[Finding]) -> str | None:
    if len(findings) == 1:
        return findings[0].detail or None
    return "\n\n".join(f"{each.reasons[0]}\n{each.detail}".strip() for each in findings) or None


def _score_record(score: Score, name: str | None) -> ScoreRecord:
    record = {"passed": score.is_pass, "site": score.site, **plain(score.evidence)}
    if_present = {"reason": score.reason, "detail": score.detail, "turn": score.turn, "check": name}
    if score.vacuous is not None:
        record["vacuous"] = score.vacuous
    return cast("ScoreRecord", record | {key: each for key, each in if_present.items() if each})
