"""The Judge view: how far each juror and the jury can be trusted, and what follows from it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.wording import count_text, kappa_text, money, one_line
from .tables import rate_cell

if TYPE_CHECKING:
    from ...core.record import AgreementStats, Calibration, JudgedRate
    from .names import Names

AGREEMENT_HEAD = [
    "Judge",
    "Agrees with the labels",
    "Passes good answers (TPR)",
    "Catches bad answers (TNR)",
    "Kappa",
    "Cost",
]
JUDGED_HEAD = ["Suite", "Rubric", "The judge passed", "Corrected for the judge's mistakes"]


def judge_view(names: Names) -> dict[str, Any]:
    judged = [
        [one_line(names.label(suite)), *_judged(rate)]
        for suite in names.suites
        for rate in suite["judged"][:20]
    ]
    return {
        "calibrations": [
            _calibration(suite["calibration"], place)
            for place, suite in enumerate(names.suites)
            if suite["calibration"]
        ],
        "judged": {"head": JUDGED_HEAD, "rows": judged},
    }


def _calibration(calibration: Calibration, place: int) -> dict[str, Any]:
    jurors = calibration["jurors"]
    if len(jurors) > 1:
        rows = [_agreement(juror["model"], juror) for juror in jurors]
        rows.append(_agreement(f"Jury of {len(jurors)}", calibration))
    else:
        rows = [_agreement(", ".join(calibration["jury"]) or "The verdicts", calibration)]
    passes, fails = calibration["rows_labelled_pass"], calibration["rows_labelled_fail"]
    return {
        "suite": place,
        "labels": f"Against {passes:,} rows labelled pass and {fails:,} labelled fail.",
        "table": {"head": AGREEMENT_HEAD, "rows": rows},
        "notes": calibration["notes"],
        "disputed": calibration["disputed"],
    }


def _agreement(name: str, stats: AgreementStats) -> list[Any]:
    tp, tn = stats["tp"], stats["tn"]
    return [
        one_line(name),
        rate_cell(stats["agreement"], stats["agreement_interval"], f"{tp + tn}/{stats['cases']}"),
        rate_cell(stats["tpr"], stats["tpr_interval"], f"{tp}/{tp + stats['fn']}"),
        rate_cell(stats["tnr"], stats["tnr_interval"], f"{tn}/{tn + stats['fp']}"),
        kappa_text(stats),
        money(stats["cost"]),
    ]


def _judged(rate: JudgedRate) -> list[Any]:
    return [
        one_line(" ".join(rate["rubric"][:200].split()), 100),
        rate_cell(rate["pass_rate"], rate["interval"], count_text(rate)),
        f"Not corrected: {rate['declined']}"
        if rate["corrected_rate"] is None
        else rate_cell(rate["corrected_rate"], rate["corrected_interval"]),
    ]
