"""What a scorer shows in a report, as data. Each output draws it in its own way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ..core.plain import as_text
from .reporting import Reporting


class RateCell(NamedTuple):
    rate: float | None
    interval: list[float] | None = None
    counts: str = ""  # as in "45/50"


class Line(NamedTuple):
    cells: Sequence[str | RateCell]
    mark: Literal["good", "bad"] | None = None


class Panel(NamedTuple):
    """A titled table. Its text is raw: the output that draws it escapes and cuts it.

    A "matrix" has a line and a column for each label, with the right answers on its diagonal.
    In a "diff", the last two cells of each line are what was expected and what was found.
    """

    title: str
    head: Sequence[str] = ()
    lines: Sequence[Line] = ()
    note: str = ""
    layout: Literal["table", "matrix", "diff"] = "table"
    brief: Sequence[str] = ()  # sentences for the terminal and the Markdown, in place of the table
    rows: Sequence[str] = ()  # the ids of dataset rows to list below the table
    about_judge: bool = False  # it grades the judge and not the application

    def stored(self) -> dict[str, Any]:
        """For `Score(panel=...)`. A report cannot run a user's code, so the table is stored."""
        lines = [line if isinstance(line, Line) else Line(line) for line in self.lines]
        return {
            "title": as_text(self.title),
            "head": [as_text(name) for name in self.head],
            "lines": [
                {"cells": list(map(_stored, line.cells)), "mark": line.mark} for line in lines
            ],
            "note": as_text(self.note),
        }


def _stored(cell: Any) -> Any:
    return cell._asdict() if isinstance(cell, RateCell) else as_text(cell)


def _restored(stored: dict[str, Any]) -> Panel:
    lines = [
        Line([RateCell(**c) if isinstance(c, dict) else c for c in line["cells"]], line["mark"])
        for line in stored["lines"]
    ]
    return Panel(stored["title"], stored["head"], lines, stored["note"])


REPORTING = Reporting("panel", _restored)
