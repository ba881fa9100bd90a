"""What the terminal and the page both say of a history."""

from __future__ import annotations

from ...core.wording import counted, one_line, percent
from ...results.history.timeline import Failure, History, Point, Result, Series


def heading(history: History) -> str:
    first, last = history.points[0], history.points[-1]
    what = " that changed a baseline" if history.unit == "commit" else ""
    dates = " to ".join(dict.fromkeys([first.date[:10], last.date[:10]]))
    return f"{counted(len(history.points), history.unit)}{what}, {dates}"


def result_text(result: Result) -> str:
    return f"{result.passed}/{result.cases} {percent(result.rate)}"


def when(point: Point) -> str:
    """A run's label has its date already."""
    return point.label if point.date[:10] in point.label else f"{point.label} {point.date[:10]}"


def cause_text(failure: Failure) -> str:
    since, first = failure.since, failure.first_broke
    if failure.cause == "added":
        return f"has never passed; added in {since.label}"
    if failure.cause == "earlier":
        return f"already failing in {since.label}, the oldest shown"
    again = f"; first broke in {first.label}" if first and first != since else ""
    return f"broke in {since.label} ({one_line(since.subject, 60)}){again}"


def results_table(history: History) -> tuple[list[str], list[list[str]]]:
    """Newest first: every run of a suite, or every commit that changed the suite's results."""
    before: dict[Series, Result] = {}
    lines = []
    for point in history.points:
        for series, result in reversed(point.results.items()):
            if history.unit == "run" or before.get(series) != result:
                figures = result_text(result), _difference(before.get(series), result)
                lines.append([when(point), history.label(series), *figures, point.subject])
            before[series] = result
    last_column = "Subject" if history.unit == "commit" else "File"
    return [history.unit.capitalize(), "Suite", "Passed", "Rows", last_column], lines[::-1]


def _difference(old: Result | None, new: Result) -> str:
    if old is None:
        return ""
    counts = {
        "broken": sum(old.passes(row) is True for row in new.failing),
        "fixed": sum(new.passes(row) is True for row in old.failing),
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
