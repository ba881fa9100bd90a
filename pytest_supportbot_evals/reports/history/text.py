"""A history for the terminal, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ...core.wording import one_line
from ...results.history.timeline import History, Series
from .wording import cause_text, heading, result_text, results_table

MOST_LINES = 15  # of each list


def history_lines(history: History) -> Iterator[str]:
    yield heading(history)
    yield from (f"Note: {note}" for note in history.notes)
    current = history.points[-1].results
    suites = [
        [history.label(series), result_text(results[0][1]), latest]
        for series, results in history.by_series.items()
        for latest in [result_text(current[series]) if series in current else "absent"]
    ]
    yield from _table(["Suite", "First", "Latest"], suites, most=len(suites))
    yield from _table(*results_table(history))
    failing = [[f.row, history.label(f.series), cause_text(f)] for f in history.failures()]
    yield from _table(["Failing row", "Suite", "Since"], failing)
    flipping = [
        [each.row, history.label(each.series), str(each.flips), marks[-30:]]
        for each in history.flipping()
        for marks in ["".join(".F"[not passed] for passed in each.outcomes)]
    ]
    yield from _table(["Flipping row", "Suite", "Flips", "Latest outcomes (F: failed)"], flipping)


def _table(header: list[str], lines: Sequence[list[str]], most: int = MOST_LINES) -> Iterator[str]:
    if not lines:
        return
    cells = [header, *([one_line(cell, 110) for cell in line] for line in lines[:most])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield ""
    for line in cells:
        yield "  ".join(map(str.ljust, line, widths)).rstrip()
    if len(lines) > most:
        yield f"and {len(lines) - most:,} more: see --html or --json"


def history_json(history: History) -> dict[str, Any]:
    points = [
        {
            "label": point.label,
            "commit": point.commit,
            "date": point.date,
            "subject": point.subject,
            "suites": [
                _suite(series) | {"passed": result.passed, "cases": result.cases}
                for series, result in point.results.items()
            ],
        }
        for point in history.points
        if point.results
    ]
    failing = [
        _suite(each.series)
        | {"id": each.row, "reason": each.reason, "cause": each.cause, "since": each.since.label}
        | {"first_broke": each.first_broke and each.first_broke.label}
        for each in history.failures()
    ]
    flipping = [_suite(f.series) | {"id": f.row, "flips": f.flips} for f in history.flipping()]
    return {"points": points, "failing": failing, "flipping": flipping, "notes": history.notes}


def _suite(series: Series) -> dict[str, Any]:
    return {key: getattr(series, key) for key in ("name", "model", "variant", "source")}
