"""Each suite in detail: rates by tag, the scorecard and confusion matrices.

A table is {"head": [...], "rows": [[...]]}. A cell is text, or a rate as `rate_cell` makes it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.wording import (
    cost_text,
    count_text,
    interval_text,
    money,
    number_text,
    one_line,
    percent,
    seconds_text,
)

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...core.record import Confusion, Interval, SuiteResult
    from .names import Names

Table = dict[str, list[Any]]


def rate_cell(rate: float | None, interval: Interval | None, count: str = "") -> dict[str, Any]:
    return {
        "text": percent(rate),
        "note": f"{count} {interval_text(interval)}".strip(),
        "meter": [round(each, 4) for each in (rate, *interval)]
        if rate is not None and interval
        else None,
    }


def breakdowns(names: Names) -> list[dict[str, Any]]:
    return [
        {
            "group": group,
            "tags": _side_by_side("Tag", names, suites, [_tags(suite) for suite in suites]),
            "scorecard": _side_by_side(
                "Measure", names, suites, [dict(_scorecard(s)) for s in suites]
            ),
            "confusions": [
                _confusion(matrix, names.place(suite))
                for suite in suites
                for matrix in suite["confusion"]
            ],
        }
        for group, suites in names.groups.items()
    ]


def _side_by_side(
    corner: str, names: Names, suites: list[SuiteResult], columns: list[dict[str, Any]]
) -> Table:
    lines = dict.fromkeys(name for column in columns for name in column)
    return {
        "head": [corner, *map(names.setup, suites)],
        "rows": [[one_line(name), *(column.get(name, "") for column in columns)] for name in lines],
    }


def _tags(suite: SuiteResult) -> dict[str, Any]:
    return {
        tag: rate_cell(rate["pass_rate"], rate["interval"], count_text(rate))
        for tag, rate in suite["tags"].items()
    }


def _scorecard(suite: SuiteResult) -> Iterator[tuple[str, str]]:
    for name, metric in suite["metrics"].items():
        partial = f" (of {metric['count']} cases)" if metric["count"] < suite["cases"] else ""
        yield f"{name} ({metric['summary']})", number_text(metric["value"]) + partial
    if (tries := len(suite["pass_hat_k"])) > 1:
        yield f"Passes all of {tries} tries (pass^{tries})", percent(suite["pass_hat_k"][-1])
        yield f"Passes one of {tries} tries (pass@{tries})", percent(suite["pass_at_k"][-1])
    for name, score in suite["brier"].items():
        figures = f"{score['brier']:.3f} (base rate {score['base_rate_brier']:.3f})"
        yield f"Brier score of {name}, lower is better", figures
    if suite["calls"]:
        yield "Cost", cost_text(suite)
        yield "Cost per correct case", money(suite["cost_per_correct"])
    if suite["judge_calls"]:
        yield "Judge's cost", cost_text(suite, "judge")
    if suite["latency_p50"] is not None:
        yield "Median latency", seconds_text(suite["latency_p50"])
        yield "90th percentile latency", seconds_text(suite["latency_p90"])


def _confusion(matrix: Confusion, place: int) -> dict[str, Any]:
    return {
        "suite": place,
        "field": one_line(matrix["field"]),
        "note": f"{matrix['correct']}/{matrix['cases']} right",
        "labels": [one_line(label, 60) for label in matrix["labels"]],
        "counts": matrix["counts"],
        "mistakes": {
            "head": ["Expected", "Actual", "Cases"],
            "rows": [
                [one_line(each["expected"]), one_line(each["actual"]), f"{each['count']:,}"]
                for each in matrix["mistakes"]
            ],
        },
    }
