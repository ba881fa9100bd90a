"""Confusion matrices, from the labels that `exact_match` and `probability` leave."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial
from heapq import nsmallest

from ..core.record import OTHER_LABEL, CaseResult, Confusion
from .panels import Line, Panel
from .reporting import Reporting, evidence_in, per_suite

MAX_FIELDS = 12
MAX_GRID_CLASSES = 20
MAX_STRAY_ANSWERS = 4  # answers that no row expects, shown by name
MAX_MISTAKES = 20


def confusions(cases: list[CaseResult]) -> list[Confusion]:
    pairs: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for _, labels in evidence_in(cases, "labels"):
        for field, (expected, actual) in labels.items():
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


def _panel(matrix: Confusion) -> Panel:
    title = f"Confusion matrix: {matrix['field'] or 'answer'}"
    right = f"{matrix['correct']:,}/{matrix['cases']:,} right."
    if labels := matrix["labels"]:
        grid = zip(labels, matrix["counts"], strict=True)
        lines = [Line([label, *map(str, counts)]) for label, counts in grid]
        note = f"{right} Each line is an expected answer, and each column the answer given."
        return Panel(title, ["", *labels], lines, note, layout="matrix")
    lines = [Line([m["expected"], m["actual"], f"{m['count']:,}"]) for m in matrix["mistakes"]]
    note = f"{right} There are too many labels for a grid. These are the most frequent mistakes."
    return Panel(title, ["Expected", "Actual", "Cases"], lines, note)


REPORTING = Reporting(
    summary="confusion", summarise=per_suite(confusions), summary_panels=partial(map, _panel)
)
