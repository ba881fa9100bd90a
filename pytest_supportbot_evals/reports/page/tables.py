"""Each suite in detail: its scorecard, its rates by tag, and what its scorers show.

A table is {"head": [...], "rows": [[...]]}. A cell is text, or a rate as `rate_cell` makes it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...core.wording import count_text, interval_text, one_line, percent
from ...scoring.reporting import suite_panels
from ..suite_text import scorecard
from .sizes import LIMITS, shorten

if TYPE_CHECKING:
    from ...core.record import Interval, SuiteResult
    from ...scoring.panels import Panel
    from .names import Names

MOST_LINES = 200
Table = dict[str, Any]


def rate_cell(rate: float | None, interval: Interval | None, count: str = "") -> dict[str, Any]:
    meter = rate is not None and [round(each, 4) for each in (rate, *(interval or (rate, rate)))]
    note = f"{count} {interval_text(interval)}".strip()
    return {"text": percent(rate), "note": note, "meter": meter}


def panel_data(panel: Panel) -> Table:
    lines, over = panel.lines[:MOST_LINES], len(panel.lines) - MOST_LINES
    return {
        "title": panel.title,
        "layout": panel.layout,
        "note": panel.note + (f" [cut: {over:,} more lines]" if over > 0 else ""),
        "head": list(panel.head),
        "rows": [
            [c if isinstance(c, str) else rate_cell(*c) for c in line.cells] for line in lines
        ],
        "marks": [line.mark for line in lines],
    }


def suite_views(names: Names) -> dict[str, Any]:
    """The Evals view's breakdown of each suite, and the panels of the Judge view."""
    breakdowns: list[Table] = []
    judge_panels: list[Table] = []
    for group, suites in names.groups.items():
        own: list[Table] = []
        for suite in suites:
            for panel in suite_panels(suite):
                data = shorten(panel_data(panel), LIMITS[1])
                data |= {"suite": names.place(suite), "ids": list(panel.rows)}
                (judge_panels if panel.about_judge else own).append(data)
        setups = list(map(names.setup, suites))
        tables = [
            _side_by_side("Scorecard", ["Measure", *setups], list(map(scorecard, suites))),
            _side_by_side("Pass rate by tag", ["Tag", *setups], list(map(_tags, suites))),
        ]
        breakdowns.append(
            {"group": group, "tables": [t for t in tables if t["rows"]], "panels": own}
        )
    return {"breakdowns": breakdowns, "judgePanels": judge_panels}


def _side_by_side(title: str, head: list[str], columns: list[dict[str, Any]]) -> Table:
    lines = dict.fromkeys(name for column in columns for name in column)
    rows = [[one_line(name), *(column.get(name, "") for column in columns)] for name in lines]
    return {"title": title, "head": head, "rows": rows}


def _tags(suite: SuiteResult) -> dict[str, Any]:
    return {
        tag: rate_cell(rate["pass_rate"], rate["interval"], count_text(rate))
        for tag, rate in suite["tags"].items()
    }
