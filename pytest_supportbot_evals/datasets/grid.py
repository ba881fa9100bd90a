"""From a spreadsheet's cells to rows: finds the header under any title, and drops the blanks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .paths import column_key, first_keys
from .rows import (
    BYTES_PER_VALUE,
    BadData,
    ExpandedSize,
    MissingColumns,
    RawRow,
    Wanted,
    listed,
)

HEADER_SEARCH = 50  # lines that are not blank

NumberedCells = tuple[int, list[str]]


class Header(NamedTuple):
    """A candidate. They compare field by field, and the greatest is the header."""

    complete: bool
    known_names: int
    lines_as_wide: int
    filled: int
    earliness: int
    cells: list[str]

    @property
    def line(self) -> int:
        return -self.earliness


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def without_blanks(lines: Iterable[NumberedCells]) -> Iterator[NumberedCells]:
    return (line for line in lines if "".join(line[1]).strip())


def find_header(top: Sequence[NumberedCells], wanted: Wanted) -> Header:
    widths = Counter(len(cells) for _, cells in top)
    known = _keys(*wanted.required, *wanted.usual)
    best = Header(False, 0, 0, 0, 0, [])
    for line, cells in top:
        keys = {column_key(cell) for cell in cells if len(cell) < 200}
        count = filled(cells)
        as_wide = widths[len(cells)] if count > 1 else 0
        complete = not wanted.missing(keys)
        best = max(best, Header(complete, len(keys & known), as_wide, count, -line, cells))
    return best


def table_rows(lines: Iterable[NumberedCells], header: Header, wanted: Wanted) -> Iterator[RawRow]:
    """Columns with no name, such as an index or notes in the margin, are left out."""
    if not header.cells:
        return
    columns = _columns(header, wanted)
    width = len(header.cells)
    needed = 1 + max(columns.get(key, 0) for key in _keys(*wanted.required, *wanted.never_cut))
    size = ExpandedSize()
    for line, cells in lines:
        if line == header.line - 1 and filled(cells) >= header.filled > 2:
            raise BadData(
                f"this looks like a row, but the header is below it, at {header.line}. "
                "Move the header to the top, or leave an empty line above it.",
                line,
            )
        if line <= header.line or (cells == header.cells and len(columns) > 1):
            continue
        if len(cells) != width:
            if len(cells) < needed or filled(cells[width:]):
                raise BadData(
                    f"the header has {width} cells and this line has {len(cells)}. Put double "
                    "quotes around a cell that holds the delimiter or a line break.",
                    line,
                )
            size.add(BYTES_PER_VALUE * width, line)
            cells = cells + [""] * (width - len(cells))
        yield line, {key: cells[index] for key, index in columns.items()}


def _keys(*paths: str) -> set[str]:
    return {key for path in paths for key in first_keys(path)}


def _columns(header: Header, wanted: Wanted) -> dict[str, int]:
    named = [(key, index) for index, cell in enumerate(header.cells) if (key := column_key(cell))]
    columns = dict(named)
    if missing := wanted.missing(columns):
        raise MissingColumns(missing, (header.cells[index] for _, index in named), header.line)
    if twice := {key: None for key, index in named if columns[key] != index}:
        raise BadData(f"the column {listed(twice)} is there twice. Rename one.", header.line)
    return columns
