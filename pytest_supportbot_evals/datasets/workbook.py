"""Excel workbooks. Every cell becomes text, as it would in a CSV file."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, time
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from .grid import HEADER_SEARCH, Header, NumberedCells, find_header, table_rows, without_blanks
from .rows import (
    BYTES_PER_VALUE,
    MAX_ROWS,
    BadData,
    ExpandedSize,
    RawRow,
    Wanted,
    collected,
    listed,
    too_many_rows,
)

LAST_SHEET_ROW = 1_048_576
ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")  # what XML cannot hold, and the escape
END_OF_FILLED_ROW = re.compile(rb"</(?:(?<!></)v|is)></c>(?:<c [^>]*/>)*+</row>")


def workbook_rows(path: Path, wanted: Wanted) -> list[RawRow]:
    """Read the one visible sheet that has the wanted columns."""
    with _opened(path) as book:
        return book.rows(wanted)


def sheet_and_header(path: Path, wanted: Wanted) -> tuple[str, list[str]]:
    with _opened(path) as book:
        title, header = book.chosen_sheet(wanted)
        return title, header.cells


@contextmanager
def _opened(path: Path) -> Iterator[_Workbook]:
    try:
        with ExitStack() as stack, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and drop-down lists, which we never read
            _refuse_oversize(path)
            yield _Workbook(path, stack)
    except (BadData, MemoryError, PermissionError):
        raise
    except Exception as problem:  # openpyxl has no error type of its own for a damaged file
        raise BadData(
            f"it cannot be read as an xlsx workbook ({type(problem).__name__}). Open it in a "
            "spreadsheet program and save it again as .xlsx, without a password."
        ) from None


def _refuse_oversize(path: Path) -> None:
    """Takes a moment, where parsing as much XML would take a minute."""
    with ZipFile(path) as archive:
        members = archive.infolist()  # zipfile never unpacks more than a member declares
        ExpandedSize().add(sum(member.file_size for member in members))
        for member in members:
            if sum(1 for _ in END_OF_FILLED_ROW.finditer(archive.read(member))) > MAX_ROWS + 1:
                raise too_many_rows()


class _Workbook:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        @cache
        def book(results: bool) -> Any:
            file = stack.enter_context(path.open("rb"))
            opened = load_workbook(file, read_only=True, data_only=results, keep_links=False)
            return stack.enter_context(closing(opened))

        self.book = book

    def chosen_sheet(self, wanted: Wanted) -> tuple[str, Header]:
        headers = {
            sheet.title: find_header(list(islice(self.lines(sheet.title), HEADER_SEARCH)), wanted)
            for sheet in self.book(False).worksheets
            if sheet.sheet_state == "visible"
        }
        title = max(headers, key=lambda title: headers[title])
        header = headers[title]
        # A sheet of notes may describe the columns, one to a row, and is no rival.
        rivals = [
            name
            for name, other in headers.items()
            if other.complete and other.known_names >= min(2, other.filled, header.known_names)
        ]
        if len(rivals) > 1:
            raise BadData(f"the sheets {listed(rivals)} all hold rows. Hide all but one of them.")
        return title, header

    def rows(self, wanted: Wanted) -> list[RawRow]:
        title, header = self.chosen_sheet(wanted)
        width = len(header.cells)
        lines = ((n, cells[:width] + [""] * (width - len(cells))) for n, cells in self.lines(title))
        return collected(table_rows(without_blanks(lines), header, wanted))

    def lines(self, title: str) -> Iterator[NumberedCells]:
        return without_blanks(self.all_lines(title))

    def all_lines(self, title: str) -> Iterator[NumberedCells]:
        size = ExpandedSize()
        results: Iterator[tuple[int, Any]] | None = None  # a second reading, only for formulas
        for line, cells in self.cells(title, results=False):
            size.add(BYTES_PER_VALUE * len(cells), line)
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or self.cells(title, results=True)
                cells = next(found for number, found in results if number == line)
                for cell in (cells[index] for index in formulas):
                    if cell.value is None and cell.data_type != "str":
                        raise BadData(
                            f"cell {cell.coordinate} is a formula with no saved result. Open the "
                            "workbook in a spreadsheet program and save it.",
                            line,
                        )
            texts = [_text(cell) for cell in cells]
            size.add(sum(map(len, texts)), line)
            yield line, texts

    def cells(self, title: str, *, results: bool) -> Iterator[tuple[int, Any]]:
        sheet = self.book(results)[title]
        sheet.reset_dimensions()  # some programs declare too small a range, and rows would be lost
        return islice(enumerate(sheet.iter_rows(), start=1), LAST_SHEET_ROW)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        text = ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        return text.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        digits = str(value) if isinstance(value, int) else f"{value:.15g}"  # Excel's precision
        padded = digits.isdigit() and set(cell.number_format) == {"0"}  # 7 shown as 007
        return digits.zfill(len(cell.number_format)) if padded else digits
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)
