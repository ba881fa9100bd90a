"""Adds rows to an xlsx sheet by editing its XML.

Saving through openpyxl would drop the results of a colleague's formulas, and their charts.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from ..rows import BadData, Wanted
from ..workbook import sheet_and_header
from .draft import COLUMNS

NARROW = ("id", "tags")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
ROW_NUMBER = re.compile(rb'<row [^>]*?\br="(\d+)"')
COLUMN_STYLE = re.compile(rb'<col (?=[^>]*\bmin="(\d+)")(?=[^>]*\bmax="(\d+)")[^>]*\bstyle="(\d+)"')
DIMENSION = re.compile(rb"<dimension [^>]*/>")


def append_to_sheet(
    path: Path, draft: Path, wanted: Wanted, lines_under: Callable[[list[str]], Iterable[list[str]]]
) -> None:
    exists = path.exists() and path.stat().st_size
    title, header = sheet_and_header(path, wanted) if exists else ("Rows", list(COLUMNS))
    with (
        ZipFile(path if exists else _new_book(title)) as old,
        ZipFile(draft, "w", ZIP_DEFLATED) as new,
    ):
        book = WorkbookParser(old, "xl/workbook.xml")
        book.parse()
        member = next(link.target for sheet, link in book.find_sheets() if sheet.name == title)
        for name in old.namelist():
            if name != member:
                new.writestr(name, old.read(name))
        head, last_row, tail = _cut_after_last_row(old.read(member))
        styles = _column_styles(head, len(header))
        with new.open(member, "w") as sheet_xml:
            sheet_xml.write(DIMENSION.sub(b"", head, count=1))
            for number, cells in enumerate(lines_under(header), start=last_row + 1):
                sheet_xml.write(_row(number, cells, styles).encode())
            sheet_xml.write(tail)


def _new_book(title: str) -> BytesIO:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = title, "A2"
    for number, name in enumerate(COLUMNS, start=1):
        sheet.cell(1, number, name).font = Font(bold=True)
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = 16 if name in NARROW else 45
        column.number_format = "@"  # what a colleague types stays text too, such as 007
        column.alignment = Alignment(wrap_text=True, vertical="top")
    book.save(saved := BytesIO())
    return saved


def _cut_after_last_row(xml: bytes) -> tuple[bytes, int, bytes]:
    """Empty rows below the last filled one, which some programs save by the thousand, go."""
    end = xml.find(b"</sheetData>")
    last_value = max(xml.rfind(mark, 0, end) for mark in (b"</v>", b"</is>", b"</f>", b"<f "))
    row = ROW_NUMBER.match(xml, max(xml.rfind(b"<row ", 0, last_value), 0))
    if end < 0 or not row:
        raise BadData("rows cannot be added to this workbook. Save it again in Excel.")
    return xml[: xml.index(b"</row>", last_value)] + b"</row>", int(row[1]), xml[end:]


def _column_styles(xml: bytes, count: int) -> list[int]:
    spans = [[*map(int, span)] for span in COLUMN_STYLE.findall(xml)]
    return [
        next((style for low, high, style in spans if low <= column <= high), 0)
        for column in range(1, count + 1)
    ]


def _row(number: int, cells: list[str], styles: list[int]) -> str:
    """An inline string is never a formula."""
    written = (
        f'<c r="{get_column_letter(column)}{number}" s="{style}" t="inlineStr">'
        f'<is><t xml:space="preserve">{escape(_storable(text))}</t></is></c>'
        for column, (text, style) in enumerate(zip(cells, styles, strict=True), start=1)
        if text
    )
    return f'<row r="{number}">{"".join(written)}</row>'


def _storable(text: str) -> str:
    return NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text.replace("\r\n", "\n"))
