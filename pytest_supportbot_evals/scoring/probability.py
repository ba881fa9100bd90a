"""`probability`: a forecast against what happened, and a suite's Brier score."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..core.errors import ScoreError
from ..core.record import OTHER_LABEL, BrierResult, CaseResult, Evidence, Forecast
from ..core.statistics import base_rate_brier, brier
from .alternatives import is_one_of
from .equality import equal, simplified
from .excerpts import shown
from .labels import label
from .numeric import as_number
from .panels import Line, Panel, RateCell
from .reporting import Reporting, evidence_in, per_suite
from .score import Score

YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "1"), "true"),
    **dict.fromkeys(("false", "no", "0"), "false"),
}
MAX_TOTAL_PROBABILITY = 1.05  # providers round each option


def probability(
    actual: Any, expected: Any, *, threshold: float | None = None, name: str = "answer"
) -> Score:
    """Grades P(true) against a yes-or-no label, or {option: probability} against the right option.

    P(true) means yes from `threshold` up, by default 0.5. The right option must be the likeliest
    on its own, and reach `threshold` if one is given. None is "not answered", and never a no.
    """
    truth = label(simplified(expected)) or str(simplified(expected))
    if expected is None or simplified(expected) == "":
        raise ScoreError(f"probability({name!r}) has no expected answer to compare with.")
    if is_one_of(expected):
        raise ScoreError(f"probability({name!r}) needs one right answer, and cannot take one_of().")
    if threshold is not None:
        threshold = _chance(threshold, "threshold")
    chances: dict[str, float] = {}
    if actual is None or (isinstance(actual, Mapping) and not actual):
        miss = f"{name}: not answered"
    elif isinstance(actual, Mapping):
        chances = {
            truth if equal(option, expected) else str(simplified(option)): _chance(chance, name)
            for option, chance in actual.items()
        }
        answer, miss = _choice(chances, truth, threshold or 0.0, name)
    else:
        if truth.lower() not in YES_OR_NO:
            raise ScoreError(
                f"probability({name!r}): the label {shown(expected)} is neither yes nor no. Use "
                "true or false, or give a mapping of each option to its probability."
            )
        truth, chances = YES_OR_NO[truth.lower()], {"true": _chance(actual, name)}
        answer = "true" if chances["true"] >= (0.5 if threshold is None else threshold) else "false"
        miss = "" if answer == truth else f"{name}: {truth} read as {answer}"
    evidence: Evidence = {"forecast": {"name": name, "probabilities": chances, "truth": truth}}
    if chances:
        evidence["labels"] = {name: [truth, answer]}
    detail = f"{name}: expected {truth}, got {shown(chances or None)}" if miss else None
    return Score(not miss, miss, detail, output=actual, expected=expected, evidence=evidence)


def _choice(chances: dict[str, float], truth: str, floor: float, name: str) -> tuple[str, str]:
    """The likeliest option, and why it is a miss if it is one."""
    if (total := sum(chances.values())) > MAX_TOTAL_PROBABILITY:
        raise ScoreError(f"probability({name!r}): the options add up to {total:g}, more than 1.")
    answer = max(chances, key=lambda option: (chances[option], option != truth))
    if chances[answer] == chances.get(truth) and answer != truth:
        return answer, f"{name}: {truth} tied with {label(answer) or OTHER_LABEL}"
    if answer != truth:
        return answer, f"{name}: {truth} read as {label(answer) or OTHER_LABEL}"
    return answer, "" if chances[truth] >= floor and total else f"{name}: not confident enough"


def _chance(value: Any, name: str) -> float:
    with suppress(ValueError):
        if 0 <= (chance := as_number(value)) <= 1 + 1e-9:
            return min(chance, 1.0)
    raise ScoreError(f"probability: {name} is {shown(value)}. It must be a number from 0 to 1.")


def brier_scores(cases: list[CaseResult]) -> dict[str, BrierResult]:
    by_name: defaultdict[str, list[Forecast]] = defaultdict(list)
    for _, forecast in evidence_in(cases, "forecast"):
        by_name[forecast["name"]].append(forecast)
    results: dict[str, BrierResult] = {}
    for name, forecasts in by_name.items():
        made = [(f["probabilities"], f["truth"]) for f in forecasts if f["probabilities"]]
        if not made:
            continue
        yes_no = all(chances.keys() == {"true"} for chances, _ in made)
        if yes_no:
            made = [({**chances, "false": 1 - chances["true"]}, truth) for chances, truth in made]
        options_counted = 2 if yes_no else 1
        results[name] = {
            "kind": "yes_no" if yes_no else "choice",
            "brier": brier(made) / options_counted,
            "base_rate_brier": base_rate_brier([truth for _, truth in made]) / options_counted,
            "count": len(made),
            "unanswered": len(forecasts) - len(made),
        }
    return results


def _forecast_panel(forecast: Forecast) -> Panel:
    chances, truth = forecast["probabilities"], forecast["truth"]
    if chances.keys() == {"true"}:
        chances = chances | {"false": 1 - chances["true"]}
    lines = [
        Line([option, RateCell(chances[option])], "good" if option == truth else None)
        for option in sorted(chances, key=lambda option: -chances[option])
    ]
    note = f"The right answer is {truth}." + ("" if chances else " No answer was given.")
    return Panel(f"Probabilities: {forecast['name']}", ["Answer", "Probability"], lines, note)


def _brier_panels(results: dict[str, BrierResult]) -> Iterator[Panel]:
    cells = [(n, f"{r['brier']:.3f}", f"{r['base_rate_brier']:.3f}") for n, r in results.items()]
    yield Panel(
        "Brier score",
        ["Forecast", "Brier score", "Base rate's score"],
        [Line(each) for each in cells],
        "Lower is better. A useful model beats always answering with the base rate.",
        brief=[f"Brier {name}: {score} (base rate {base})" for name, score, base in cells],
    )


REPORTING = Reporting("forecast", _forecast_panel, "brier", per_suite(brier_scores), _brier_panels)
