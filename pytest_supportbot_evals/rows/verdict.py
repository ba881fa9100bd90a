"""The one place where a row gets its outcome."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from .observed import Finding, Observed

if TYPE_CHECKING:
    from ..core.record import Outcome

LONGEST_REASON = 120
ACCEPT = "To accept it, run pytest with --snapshot-update."


class Rules(NamedTuple):
    """What the suite and the command line say about this row."""

    has_floor: bool = False
    named_floors: Collection[str] = ()
    has_baseline: bool = False
    accepted: Sequence[str] | None = None  # the baseline's reasons; None if it lacks the row
    updating: Literal["all", "new"] | None = None  # the baseline
    paired: bool = False
    allows_outages: bool = False
    redact: Callable[[str], str] = str


class RowResult(NamedTuple):
    outcome: Outcome
    findings: tuple[Finding, ...]
    tags: tuple[str, ...]
    checks: Mapping[str, bool]
    reasons: tuple[str, ...] = ()  # of a miss
    tolerated: bool = False
    objection: str = ""  # why it is not tolerated, where the user may expect that it is
    fixed: tuple[str, ...] = ()  # reasons that the baseline accepts, and that no longer occur

    @property
    def fails(self) -> bool:
        return self.outcome in ("miss", "error") and not self.tolerated


def decide(observed: Observed, rules: Rules) -> RowResult:
    outcome, found = _outcome(observed)
    findings = tuple(_redacted(finding, rules.redact) for finding in found)
    result = RowResult(outcome, findings, _tags(observed), _checks(observed))
    critical = "critical" in result.tags
    if outcome == "error":
        outage = all(error.outage for error in observed.errors)
        return result._replace(tolerated=outage and rules.allows_outages and not critical)
    if outcome == "skipped" or not (findings or rules.accepted):
        return result

    reasons = {rules.redact(reason): each for each in findings for reason in each.reasons}
    accepted = rules.accepted or ()
    same = {(old, new) for old in accepted for new in reasons if reasons[new].is_like(new, old)}
    all_accepted = reasons.keys() == {new for _, new in same}
    # A row that fails in a new way may have stopped before it reached the accepted one.
    gone = (old for old in accepted if not any((old, new) in same for new in reasons))
    fixed = tuple(gone) if all_accepted else ()
    if outcome == "pass":
        return result._replace(fixed=fixed)

    objection: str | None
    if critical:
        objection = "The row is critical, so a miss is never tolerated."
    elif observed.earlier_miss:
        objection = "The row missed on its first try. A rerun retries errors, but not misses."
    elif observed.xfail:
        objection = None
    elif rules.has_baseline:
        objection = _baseline_objection(rules, all_accepted)
    else:
        objection = _floor_objection(rules, findings)
    tolerated = objection is None
    return result._replace(
        reasons=tuple(reasons), tolerated=tolerated, objection=objection or "", fixed=fixed
    )


def _outcome(observed: Observed) -> tuple[Outcome, list[Finding]]:
    sheet = observed.sheet
    if observed.earlier_miss:
        return "miss", observed.earlier_miss
    if observed.errors:
        return "error", observed.errors[:1]
    ran_to_the_end = not observed.failures and observed.skip is None
    if ran_to_the_end and (forgotten := sheet.forgotten()) is not None:
        advice = "Write `assert` before the scorer, or pass its score to check()."
        detail = f"The score made at {forgotten.site} was never asserted. {advice}"
        return "error", [Finding("score never asserted", detail)]
    failed = [Finding.of_score(score, name) for name, score in sheet.checks if not score.is_pass]
    if misses := failed + observed.failures:
        return "miss", misses
    if observed.skip is not None:
        return "skipped", [Finding(observed.skip)]
    if observed.hidden_by_redaction:
        return "miss", observed.hidden_by_redaction
    return "pass", []


def _redacted(finding: Finding, redact: Callable[[str], str]) -> Finding:
    """Before the cut, which would leave a part of a private value that no pattern matches."""
    longest = LONGEST_REASON if finding.traceback_helps else None
    return finding._replace(
        reason=redact(finding.reason)[:longest],
        detail=redact(finding.detail),
        traceback=finding.traceback and redact(finding.traceback),
    )


def _tags(observed: Observed) -> tuple[str, ...]:
    """A score's tags join the row's. `critical` does so only from a score that failed."""
    tags = list(observed.tags)
    for score in observed.sheet.made:
        tags += [tag for tag in score.tags if not (score.is_pass and tag == "critical")]
    return tuple(dict.fromkeys(tags))


def _checks(observed: Observed) -> dict[str, bool]:
    """A name passes if all its checks did. One that asked for nothing is in no rate."""
    checks: dict[str, bool] = {}
    for name, score in observed.sheet.checks:
        if name and not score.vacuous:
            checks[name] = checks.get(name, True) and score.is_pass
    return checks


def _baseline_objection(rules: Rules, all_accepted: bool) -> str | None:
    if rules.updating == "all":
        return None
    if rules.accepted is None:
        return None if rules.updating else f"This row is not in the baseline. {ACCEPT}"
    if rules.paired or all_accepted:
        return None
    reasons = "; ".join(rules.accepted)
    before = f"missed for another reason ({reasons})" if reasons else "passed"
    return f"In the baseline this row {before}. {ACCEPT}"


def _floor_objection(rules: Rules, findings: Sequence[Finding]) -> str | None:
    bare = [each for each in findings if each.check not in rules.named_floors]
    if rules.has_floor or not bare:
        return None
    if not rules.named_floors:
        return ""
    what = f"The check `{bare[0].check}`" if bare[0].check else "An assertion with no name"
    return f"{what} has no floor in min_pass_rate, so it must pass in every row."
