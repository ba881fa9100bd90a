"""The rate that a judge gave a suite, and that rate corrected by the judge's calibration."""

from __future__ import annotations

from collections import defaultdict

from ..core.record import CaseResult, JudgedRate, Judgement
from .calibration import CountsByPrompt, Prompt, agreements_of, prompt_of
from .statistics import ConfusionCounts, Correction, corrected_rate, rate_interval

MAX_JUDGED_RATES = 8


def judged_rates(cases: list[CaseResult], tables: CountsByPrompt) -> list[JudgedRate]:
    if agreements_of(cases):
        return []
    by_prompt: defaultdict[Prompt, list[tuple[CaseResult, Judgement]]] = defaultdict(list)
    for case in cases:
        for score in case["scores"]:
            if "judgement" in score:
                by_prompt[prompt_of(score["judgement"])].append((case, score["judgement"]))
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
