"""`agrees`: a judge's verdict against a label, which gives the suite a calibration."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.errors import ScoreError
from .judge import Verdict
from .score import Score

if TYPE_CHECKING:
    from ..core.record import Agreement

LABELS = {"pass": True, "true": True, "yes": True, "fail": False, "false": False, "no": False}


def agrees(verdict: Score | bool, label: Any) -> Score:
    """`label` is pass or fail (or a bool, or yes or no). Every juror of a jury is heard."""
    said = verdict.is_pass if isinstance(verdict, Score) else as_bool(verdict, "verdict")
    agreement: Agreement = {"label": as_bool(label, "label"), "verdict": said}
    if isinstance(verdict, Score):
        verdict.tested = True  # it is the agreement that must be asserted
    if isinstance(verdict, Verdict):
        verdict.poll.hear_everyone()
        # It moves here: the grade of a labelled sample is no part of a judged pass rate.
        if judgement := verdict.evidence.pop("judgement", None):
            agreement["judgement"] = judgement
    agreed = said == agreement["label"]
    mistake = "judge passed a bad answer" if said else "judge failed a good answer"
    return Score(
        agreed,
        None if agreed else mistake,
        verdict.detail if isinstance(verdict, Score) else None,
        output="pass" if said else "fail",
        expected="pass" if agreement["label"] else "fail",
        evidence={"agreement": agreement},
    )


def as_bool(value: Any, name: str) -> bool:
    found = LABELS.get(str(value).strip().lower())
    if found is None:
        raise ScoreError(f"agrees() takes a {name} of pass or fail, or a bool, not {value!r}.")
    return found
