"""CSV and TSV. The delimiter is the one under which the header appears, whatever the suffix."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from .grid import (
    HEADER_SEARCH,
    Header,
    NumberedCells,
    filled,
    find_header,
    table_rows,
    without_blanks,
)
from .rows import MAX_BYTES, BadData, RawRow, Wanted, collected

DELIMITERS = ",;\t|"
NO_DELIMITER = "\uffff"
SEARCHED_CHARACTERS = 200_000
TEXT_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class BrokenQuotes(BadData):
    pass


def delimited_rows(text: str, wanted: Wanted) -> list[RawRow]:
    previous_limit = csv.field_size_limit(MAX_BYTES)
    try:
        header, style = layout(text, wanted)
        try:
            lines = _lines(text, strict=True, **style)
            return collected(table_rows(_unambiguous(lines, header, style), header, wanted))
        except BrokenQuotes:
            if style["delimiter"] != "\t" or '""' in text:
                raise
        # Google Sheets and scripts write TSV with no quoting, so a quote is only a character.
        return collected(table_rows(_lines(text, quoting=csv.QUOTE_NONE, **style), header, wanted))
    finally:
        csv.field_size_limit(previous_limit)


def _unambiguous(
    lines: Iterator[NumberedCells], header: Header, style: dict[str, Any]
) -> Iterator[NumberedCells]:
    """Refuses the lines that parse, but probably not as they were meant."""
    named = max((index for index, cell in enumerate(header.cells) if cell.strip()), default=0) + 1
    for line, cells in lines:
        if line > header.line and style["delimiter"] == "\t" and _holds_rows(cells):
            raise BadData(
                "a quote here makes one cell of several lines that each look like a row. If they "
                'are rows, put quotes around that cell and double its own: "55"" screen".',
                line,
            )
        if (
            line > header.line
            and filled(cells[named : len(header.cells)])
            and any(c[:1] == " " for c in cells[1:named])
        ):
            raise BadData(
                "a cell seems to be split, and its end has moved to a column with no name. Put "
                "double quotes around a cell that holds the delimiter.",
                line,
            )
        yield line, cells


def _holds_rows(cells: list[str]) -> bool:
    if len(cells) < 2 or not any("\n" in cell for cell in cells):
        return False
    return all(part.count("\t") == len(cells) - 1 for part in "\t".join(cells).split("\n"))


def layout(text: str, wanted: Wanted) -> tuple[Header, dict[str, Any]]:
    """The header, and the arguments for `csv.reader`."""
    start = text[:SEARCHED_CHARACTERS]

    def header_with(**style: Any) -> Header:
        top: list[NumberedCells] = []
        with suppress(BrokenQuotes):
            top.extend(islice(_lines(start, **style), HEADER_SEARCH))
        return find_header(top, wanted)

    header, delimiter = max(
        ((header_with(delimiter=mark, skipinitialspace=True), mark) for mark in DELIMITERS),
        key=lambda candidate: candidate[0],
    )
    if len(header.cells) <= 1:
        delimiter = NO_DELIMITER
    # Spaces after a delimiter are content, unless the header has them or they precede a quoted
    # cell, which only a person types.
    typed_by_hand = rf'[{delimiter}] +"[^"\n{delimiter}]'
    header_text = start.split("\n", header.line)[header.line - 1]
    spaced = f"{delimiter} " in header_text or bool(re.search(typed_by_hand, text))
    style = {"delimiter": delimiter, "skipinitialspace": spaced}
    return header_with(**style), style


def _lines(text: str, **style: Any) -> Iterator[NumberedCells]:
    def numbered() -> Iterator[NumberedCells]:
        reader = csv.reader((match[0] for match in TEXT_LINE.finditer(text)), **style)
        line = 1
        try:
            for cells in reader:
                if cells and cells[0].startswith("<<<<<<< ") and "\n=======\n" in text:
                    raise BadData("there is an unresolved merge conflict. Resolve it.", line)
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise BrokenQuotes(
                "a quote that opens a cell is not closed at the cell's end. Put quotes around "
                'the whole cell and double those inside it: "a ""quoted"" word".',
                line,
            ) from None

    return without_blanks(numbered())
