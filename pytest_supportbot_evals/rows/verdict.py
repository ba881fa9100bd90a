"""The one place where a row gets its outcome."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from .observed import Finding, Observed

if TYPE_CHECKING:
    from ..core.record import Outcome

LONGEST_REASON = 120
NEVER_ASSERTED = Finding(
    "score never tested",
    "The test made a score and tested none. Write `assert` before the scorer, or use check().",
)


class Rules(NamedTuple):
    """What the suite and the command line say about this row."""

    floor: float | None = None
    has_baseline: bool = False
    accepted: Sequence[str] | None = None  # the baseline's reasons; None if it lacks the row
    updating: Literal["all", "new"] | None = None  # the baseline
    paired: bool = False
    redact: Callable[[str], str] = str


class RowResult(NamedTuple):
    outcome: Outcome
    findings: tuple[Finding, ...]
    reasons: tuple[str, ...]  # of a miss
    tags: tuple[str, ...]
    tolerated: bool
    objection: str  # why a miss is not tolerated, where something could have tolerated it

    @property
    def fails(self) -> bool:
        return self.outcome in ("miss", "error") and not self.tolerated


def decide(observed: Observed, rules: Rules) -> RowResult:
    outcome, found = _outcome(observed)
    findings = tuple(_redacted(finding, rules.redact) for finding in found)
    tags = _tags(observed)
    if outcome != "miss":
        return RowResult(outcome, findings, (), tags, False, "")
    reasons = tuple(dict.fromkeys(rules.redact(r) for each in findings for r in each.reasons))
    if "critical" in tags:
        objection: str | None = "The row is critical, so a miss is never tolerated."
    else:
        objection = None if observed.xfail else _objection(reasons, rules)
    return RowResult(outcome, findings, reasons, tags, objection is None, objection or "")


def _outcome(observed: Observed) -> tuple[Outcome, list[Finding]]:
    sheet = observed.sheet
    if observed.errors:
        return "error", observed.errors[:1]
    if misses := [*map(Finding.of_score, sheet.missed), *observed.failures]:
        return "miss", misses
    if observed.skip is not None:
        return "skipped", [Finding(observed.skip)]
    if sheet.made and sheet.last_tested is None:
        return "error", [NEVER_ASSERTED]
    if observed.hidden_by_redaction:
        return "miss", observed.hidden_by_redaction
    return "pass", []


def _redacted(finding: Finding, redact: Callable[[str], str]) -> Finding:
    """Before the cut, which would leave a part of a private value that no pattern matches."""
    longest = LONGEST_REASON if finding.traceback_helps else None
    return finding._replace(reason=redact(finding.reason)[:longest], detail=redact(finding.detail))


def _tags(observed: Observed) -> tuple[str, ...]:
    """A score's tags join the row's. `critical` does so only from a score that failed."""
    tags = list(observed.tags)
    for score in observed.sheet.made:
        tags += [tag for tag in score.tags if not (score.is_pass and tag == "critical")]
    return tuple(dict.fromkeys(tags))


def _objection(reasons: Sequence[str], rules: Rules) -> str | None:
    """None if the miss is tolerated."""
    if not rules.has_baseline:
        return "" if rules.floor is None else None
    if rules.updating == "all":
        return None
    if (accepted := rules.accepted) is None:
        advice = "Not in the baseline. To accept it, use --snapshot-update."
        return None if rules.updating else advice
    if rules.paired or set(reasons) <= set(accepted):
        return None
    before = f"missed for another reason ({'; '.join(accepted)})" if accepted else "passed"
    return f"In the baseline this row {before}. To accept the change, use --snapshot-update."
