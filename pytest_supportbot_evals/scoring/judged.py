"""The rate that a judge gave a suite, and that rate corrected by the judge's calibration."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ..core.record import CaseResult, JudgedRate, Judgement
from ..core.statistics import ConfusionCounts, Correction, corrected_rate, rate_interval
from ..core.wording import count_text, interval_text, one_line, percent
from .calibration import CountsByPrompt, Prompt, agreements_of, counts_by_prompt, prompt_of
from .panels import Line, Panel, RateCell
from .reporting import Reporting, evidence_in

MAX_JUDGED_RATES = 8


def judged_rates(suites: list[list[CaseResult]]) -> list[list[JudgedRate]]:
    """A calibration anywhere in the run corrects the rates of the same judge and rubric."""
    tables = counts_by_prompt(suites)
    return [_suite_rates(cases, tables) for cases in suites]


def _suite_rates(cases: list[CaseResult], tables: CountsByPrompt) -> list[JudgedRate]:
    if agreements_of(cases):
        return []
    by_prompt: defaultdict[Prompt, list[tuple[CaseResult, Judgement]]] = defaultdict(list)
    for case, judgement in evidence_in(cases, "judgement"):
        by_prompt[prompt_of(judgement)].append((case, judgement))
    prompts = sorted(by_prompt, key=lambda prompt: -len(by_prompt[prompt]))
    if len(prompts) > MAX_JUDGED_RATES:  # a rubric for each row: only the shared ones have a rate
        shared = (p for p in prompts if len({case["id"] for case, _ in by_prompt[p]}) > 1)
        prompts = list(shared)[:MAX_JUDGED_RATES]
    return [_judged_rate(cases, by_prompt[prompt], tables.get(prompt)) for prompt in prompts]


def _judged_rate(
    cases: list[CaseResult],
    judged: list[tuple[CaseResult, Judgement]],
    calibrated: tuple[str, ConfusionCounts] | None,
) -> JudgedRate:
    seen = {(case["id"], case["repeat"]) for case, _ in judged}
    others = [case for case in cases if (case["id"], case["repeat"]) not in seen]
    errors = [case["id"] for case in others if case["outcome"] == "error"]
    passed = sum(judgement["verdict"] == "pass" for _, judgement in judged)
    total = len(judged) + len(errors)
    rows = len({row for row, _ in seen}.union(errors))
    if not calibrated:
        correction = Correction(declined="this run has no calibration of the same judge and rubric")
    elif errors:
        correction = Correction(declined=f"{len(errors)} of {total} cases have no verdict")
    else:
        correction = corrected_rate(passed * rows / total, rows, calibrated[1])
    judgement = judged[0][1]
    return {
        "jury": judgement["jury"],
        "rubric": judgement["rubric"],
        "prompt_digest": judgement["prompt_digest"],
        "passed": passed,
        "cases": total,
        "pass_rate": passed / total,
        "interval": rate_interval(passed, total, rows),
        "unjudged": len(others) - len(errors),
        "calibrated_by": calibrated[0] if calibrated else None,
        "corrected_rate": correction.rate,
        "corrected_interval": correction.interval,
        "declined": correction.declined,
    }


def _panels(rates: list[JudgedRate]) -> Iterator[Panel]:
    lines, brief = [], []
    for rate in rates:
        corrected = RateCell(rate["corrected_rate"], rate["corrected_interval"])
        declined = rate["declined"] and f"not corrected: {rate['declined']}"
        passed = RateCell(rate["pass_rate"], rate["interval"], count_text(rate))
        lines.append(Line([rate["rubric"], passed, declined or corrected]))
        figure = f"{percent(corrected.rate)} {interval_text(corrected.interval)}"
        ending = declined or f"corrected for the judge {figure}"
        which = f' on "{one_line(rate["rubric"], 40)}"' if len(rates) > 1 else ""
        brief.append(f"judged {passed.counts} {percent(passed.rate)}{which}; {ending}")
    head = ["Rubric", "The judge passed", "Corrected for the judge's mistakes"]
    note = "The correction needs a calibration of the same judge and rubric in this run."
    yield Panel("Judged pass rate", head, lines, note, brief=brief, about_judge=True)


REPORTING = Reporting(summary="judged", summarise=judged_rates, summary_panels=_panels)
