"""Whether a miss fails its pytest item, and the text that a failed item shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.plain import as_text
from ..core.wording import one_line
from .grading import reasons_of
from .result import tags_of

if TYPE_CHECKING:
    from .row_run import RowRun

MOST_LINES = 40
STOPPING = "The run stops here. The evals summary below says why."


def objection(run: RowRun) -> str | None:
    """Why a miss is not tolerated ("" if nothing ever would), or None if it is."""
    assert run.grade is not None
    suite, config = run.suite, run.item.config
    if "critical" in tags_of(run):
        return "The row is critical, so a miss is never tolerated."
    if not suite.baseline:
        return "" if suite.marker.min_pass_rate is None else None
    accepted = suite.baseline.accepted(run.identity)
    only_new = config.getoption("update_new_snapshots_only", False)
    if config.getoption("update_snapshots", False) and not only_new:
        return None
    if accepted is None:
        return None if only_new else "Not in the baseline. To accept it, use --snapshot-update."
    reasons = map(run.context.redactor.printed, reasons_of(run.grade.findings))
    if run.context.settings.gate == "paired" or set(reasons) <= set(accepted):
        return None
    before = f"missed for another reason ({'; '.join(accepted)})" if accepted else "passed"
    return f"In the baseline this row {before}. To accept the change, use --snapshot-update."


def failure_text(run: RowRun) -> str:
    assert run.grade is not None
    outcome, findings = run.grade
    lines = []
    for finding in findings:
        lines.append(("error: " if outcome == "error" else "") + reasons_of([finding])[0])
        stopping = finding.detail == run.context.budget.stopped
        lines += shortened(STOPPING if stopping else finding.detail)
    place = ":".join(str(part) for part in (run.suite.dataset, run.case.line) if part)
    lines.append(f"row {run.row.id}{f' at {place}' if place else ''}")
    if run.sheet.conversation:
        for index, message in enumerate(run.sheet.conversation):
            lines.append(
                f"  turn {index // 2 + 1} {message['role']}: {as_text(message['content'])}"
            )
    else:
        lines.append(f"  input: {as_text(run.row.case.input)}")
    if outcome == "miss" and (why := objection(run)):
        lines.append(why)
    return "\n".join(one_line(run.context.redactor.printed(line), 1000) for line in lines)


def shortened(detail: str) -> list[str]:
    lines = [f"  {line}" for line in detail.split("\n") if line]
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[:MOST_LINES], f"  and {len(lines) - MOST_LINES} more lines"]
