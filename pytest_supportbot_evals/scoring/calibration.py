"""How well a judge agrees with labels."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import fsum
from typing import NamedTuple

from ..core.record import (
    Agreement,
    AgreementStats,
    Calibration,
    CaseResult,
    Judgement,
    JurorCalibration,
    JuryDifference,
)
from ..core.statistics import (
    SIGNIFICANCE,
    ConfusionCounts,
    kappa,
    kappa_interval,
    paired_difference,
    rate_interval,
    share,
    two_sided_p_value,
)
from ..core.usage import Spend
from ..core.wording import interval_text, kappa_text, listed, money, p_text, percent
from .panels import Line, Panel, RateCell
from .reporting import Reporting, evidence_in, per_suite

Prompt = tuple[tuple[str, ...], str]  # the jury and the prompt's digest
CountsByPrompt = dict[Prompt, tuple[str, ConfusionCounts]]  # with the calibrating suite's name
RATES = {
    "agreement": "Agrees with the labels",
    "TPR": "Passes good answers (TPR)",
    "TNR": "Catches bad answers (TNR)",
}


class Graded(NamedTuple):
    row: str
    label: bool
    verdict: bool | None
    costs: list[float | None]


def calibration(cases: list[CaseResult]) -> Calibration | None:
    """None for a suite that never called `agrees`."""
    agreements = agreements_of(cases)
    if not agreements:
        return None
    lost = sum(case["outcome"] == "error" and not agreements_of([case]) for case in cases)
    judgements = [found["judgement"] for _, found in agreements if "judgement" in found]
    models = list(dict.fromkeys(model for found in judgements for model in found["jury"]))
    digests = [digest for _, digest in set(map(prompt_of, judgements))]
    jury = [_graded(row, found) for row, found in agreements]
    jurors: list[JurorCalibration] = []
    for model in models:
        seated = [(row, a) for row, a in agreements if model in _jury(a)]
        own = [_graded(row, found, model) for row, found in seated]
        together = [_graded(row, found) for row, found in seated]
        difference = _difference(together, own) if len(models) > 1 else None
        jurors.append({"model": model, **_stats(own, lost), "jury_difference": difference})
    result: Calibration = {
        **_stats(jury, lost),
        "jury": models,
        "prompt_digest": digests[0] if len(digests) == 1 else None,
        "rows_labelled_pass": _rows(jury, label=True),
        "rows_labelled_fail": _rows(jury, label=False),
        "jurors": jurors,
        "notes": [],
    }
    result["notes"] = _notes(result)
    return result


def counts_by_prompt(suites: Iterable[list[CaseResult]]) -> CountsByPrompt:
    """For each jury or juror and prompt, its largest calibration. Repeats count as one row."""
    tables: CountsByPrompt = {}
    for cases in suites:
        by_prompt: defaultdict[Prompt, list[Graded]] = defaultdict(list)
        for row, found in agreements_of(cases):
            if "judgement" in found:
                jury, digest = prompt = prompt_of(found["judgement"])
                by_prompt[prompt].append(_graded(row, found))
                for juror in set(jury) if len(jury) > 1 else ():
                    by_prompt[(juror,), digest].append(_graded(row, found, juror))
        for prompt, graded in by_prompt.items():
            table = _table_by_rows(graded)
            if prompt not in tables or sum(table) > sum(tables[prompt][1]):
                tables[prompt] = cases[0]["suite"], table
    return tables


def agreements_of(cases: list[CaseResult]) -> list[tuple[str, Agreement]]:
    return [(case["id"], agreement) for case, agreement in evidence_in(cases, "agreement")]


def prompt_of(judgement: Judgement) -> Prompt:
    return tuple(sorted(judgement["jury"])), judgement["prompt_digest"]


def _jury(agreement: Agreement) -> list[str]:
    return agreement["judgement"]["jury"] if "judgement" in agreement else []


def _graded(row: str, agreement: Agreement, juror: str | None = None) -> Graded:
    votes = agreement["judgement"]["votes"] if "judgement" in agreement else []
    verdict: bool | None = agreement["verdict"]
    if juror is not None:
        votes = [vote for vote in votes if vote["model"] == juror][:1]
        verdict = votes[0]["verdict"] == "pass" if votes and votes[0]["verdict"] else None
    costs = [vote["cost"] for vote in votes if vote["verdict"] or vote["cost"]]
    return Graded(row, agreement["label"], verdict, costs)


def _rows(graded: list[Graded], *, label: bool) -> int:
    return len({item.row for item in graded if item.label == label and item.verdict is not None})


def _cells(graded: list[Graded]) -> tuple[int, int, int, int]:
    counts = Counter((item.label, item.verdict) for item in graded)
    return counts[True, True], counts[True, False], counts[False, True], counts[False, False]


def _table_by_rows(graded: list[Graded]) -> ConfusionCounts:
    tp, fn, fp, tn = _cells(graded)
    positive = share(_rows(graded, label=True), tp + fn) or 0.0
    negative = share(_rows(graded, label=False), fp + tn) or 0.0
    return ConfusionCounts(tp * positive, fn * positive, fp * negative, tn * negative)


def _stats(graded: list[Graded], lost: int) -> AgreementStats:
    tp, fn, fp, tn = _cells(graded)
    total, table = tp + fn + fp + tn, ConfusionCounts(tp, fn, fp, tn)
    decided = [item for item in graded if item.verdict is not None]
    rows = len({item.row for item in decided})
    costs = [cost for item in graded for cost in item.costs]
    return {
        "cases": total,
        "errors": lost + len(graded) - total,
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "tn": tn,
        "agreement": share(tp + tn, total),
        "agreement_interval": rate_interval(tp + tn, total, rows),
        "tpr": share(tp, tp + fn),
        "tpr_interval": rate_interval(tp, tp + fn, _rows(graded, label=True)),
        "tnr": share(tn, tn + fp),
        "tnr_interval": rate_interval(tn, tn + fp, _rows(graded, label=False)),
        "kappa": kappa(table),
        "kappa_interval": kappa_interval(
            ConfusionCounts(*(n * rows / (total or 1) for n in table))
        ),
        "cost": Spend.of_calls(costs).whole_cost if costs else None,
        "disputed": list(dict.fromkeys(i.row for i in decided if i.verdict != i.label)),
    }


def _difference(jury: list[Graded], juror: list[Graded]) -> JuryDifference:
    changes: Counter[str] = Counter()
    tries: Counter[str] = Counter()
    for together, alone in zip(jury, juror, strict=True):
        if alone.verdict is not None:
            changes[alone.row] += (together.verdict == alone.label) - (alone.verdict == alone.label)
            tries[alone.row] += 1
    gained = fsum(change / tries[row] for row, change in changes.items() if change > 0)
    lost = fsum(-change / tries[row] for row, change in changes.items() if change < 0)
    difference, interval = paired_difference(lost, gained, len(tries)) if tries else (None, None)
    return {
        "rows": len(tries),
        "jury_only": sum(change > 0 for change in changes.values()),
        "juror_only": sum(change < 0 for change in changes.values()),
        "difference": difference,
        "interval": interval,
        "p_value": two_sided_p_value(list(changes.values())),
    }


def _notes(result: Calibration) -> list[str]:
    notes = []
    if errors := result["errors"]:
        notes.append(
            f"{errors} of {errors + result['cases']} cases have no verdict, "
            "and are left out of these figures."
        )
    for label, name, rate in (("pass", "TPR", result["tpr"]), ("fail", "TNR", result["tnr"])):
        if rate is None:
            notes.append(f"No row is labelled {label}, so {name} is unknown. Add such rows.")
    for juror in result["jurors"]:
        if (gap := juror["jury_difference"]) and gap["difference"] is not None:
            conclusion = "" if gap["p_value"] <= SIGNIFICANCE else ": not conclusive"
            notes.append(
                f"The jury's agreement is {gap['difference'] * 100:+.0f} points against "
                f"{juror['model']} alone (better on {gap['jury_only']} of {gap['rows']} rows, "
                f"worse on {gap['juror_only']}, {p_text(gap['p_value'])}{conclusion})."
            )
        if abstained := juror["errors"] - errors:
            notes.append(f"{juror['model']} abstained on {abstained} of the jury's verdicts.")
    return notes


def _panels(found: Calibration) -> Iterator[Panel]:
    jurors = found["jurors"] if len(found["jurors"]) > 1 else []
    whole = f"Jury of {len(jurors)}" if jurors else ", ".join(found["jury"]) or "The verdicts"
    named: list[tuple[str, AgreementStats]] = [(juror["model"], juror) for juror in jurors]
    brief = [_sentence(*each) for each in [("jury" if jurors else "judge", found), *named]]
    if found["disputed"]:
        brief.append(f"in dispute: {listed(found['disputed'])}")
    labels = (
        f"Against {found['rows_labelled_pass']:,} rows labelled pass and "
        f"{found['rows_labelled_fail']:,} labelled fail. "
        "Kappa is 1 for full agreement, and 0 for what chance would give."
    )
    yield Panel(
        "Can the judge be trusted?",
        ["Judge", *RATES.values(), "Kappa", "Cost"],
        [
            Line([name, *_rates(stats), kappa_text(stats), money(stats["cost"])])
            for name, stats in [*named, (whole, found)]
        ],
        " ".join([labels, *found["notes"]]),
        brief=brief + found["notes"],
        rows=found["disputed"],
        about_judge=True,
    )


def _rates(stats: AgreementStats) -> list[RateCell]:
    tp, tn = stats["tp"], stats["tn"]
    return [
        RateCell(stats["agreement"], stats["agreement_interval"], f"{tp + tn}/{stats['cases']}"),
        RateCell(stats["tpr"], stats["tpr_interval"], f"{tp}/{tp + stats['fn']}"),
        RateCell(stats["tnr"], stats["tnr_interval"], f"{tn}/{tn + stats['fp']}"),
    ]


def _sentence(name: str, stats: AgreementStats) -> str:
    rates = (
        f"{short} {percent(cell.rate)} {interval_text(cell.interval)}".strip()
        for short, cell in zip(RATES, _rates(stats), strict=True)
    )
    return f"{name}: {', '.join(rates)}, kappa {kappa_text(stats)}"


REPORTING = Reporting(
    summary="calibration", summarise=per_suite(calibration), summary_panels=_panels
)
