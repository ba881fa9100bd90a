"""Confusion matrices and Brier scores, from the labels and forecasts that scorers leave."""

from __future__ import annotations

from collections import Counter, defaultdict
from heapq import nsmallest

from ..core.record import OTHER_LABEL, BrierResult, CaseResult, Confusion, Forecast
from .statistics import base_rate_brier, brier

MAX_FIELDS = 12
MAX_GRID_CLASSES = 20
MAX_STRAY_ANSWERS = 4  # answers that no row expects, shown by name
MAX_MISTAKES = 20


def confusions(cases: list[CaseResult]) -> list[Confusion]:
    pairs: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for case in cases:
        for score in case["scores"]:
            for field, (expected, actual) in score.get("labels", {}).items():
                pairs[field][expected, actual] += 1
    commonest = sorted(pairs, key=lambda field: -pairs[field].total())[:MAX_FIELDS]
    return [_confusion(field, pairs[field]) for field in commonest]


def _confusion(field: str, pairs: Counter[tuple[str, str]]) -> Confusion:
    classes = {expected for expected, _ in pairs}
    wrong = {pair: count for pair, count in pairs.items() if pair[0] != pair[1]}
    labels = _grid_labels(classes, pairs) if len(classes) <= MAX_GRID_CLASSES else []
    position = {label: index for index, label in enumerate(labels)}
    counts = [[0] * len(labels) for _ in labels]
    if labels:
        for (expected, actual), count in pairs.items():
            counts[position[expected]][position.get(actual, -1)] += count
    worst = nsmallest(MAX_MISTAKES, wrong, key=lambda pair: (-wrong[pair], pair))
    return {
        "field": field,
        "cases": pairs.total(),
        "correct": pairs.total() - sum(wrong.values()),
        "classes": len(classes),
        "labels": labels,
        "counts": counts,
        "mistakes": [{"expected": e, "actual": a, "count": wrong[e, a]} for e, a in worst],
    }


def _grid_labels(classes: set[str], pairs: Counter[tuple[str, str]]) -> list[str]:
    strays: Counter[str] = Counter()
    for (_, actual), count in pairs.items():
        if actual not in classes:
            strays[actual] += count
    by_count = sorted(strays, key=lambda label: (-strays[label], label))
    named = classes | set(by_count[:MAX_STRAY_ANSWERS])
    labels = sorted(named - {OTHER_LABEL}, key=_numbers_first)
    return [*labels, OTHER_LABEL] if len(labels) < len(classes) + len(strays) else labels


def _numbers_first(label: str) -> tuple[float, str]:
    return (float(label) if label.removeprefix("-").isdecimal() else float("inf")), label


def brier_scores(cases: list[CaseResult]) -> dict[str, BrierResult]:
    by_name: defaultdict[str, list[Forecast]] = defaultdict(list)
    for case in cases:
        for score in case["scores"]:
            if "forecast" in score:
                by_name[score["forecast"]["name"]].append(score["forecast"])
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
