"""Adds rows to the end of a dataset. What the file already holds is kept byte for byte."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ...core.errors import DatasetError
from ...core.files import replacing
from ...core.plain import as_text
from ..cells import guarded, read_id
from ..delimited import layout
from ..formats import TABLES, line_unit, read_rows, read_text
from ..paths import column_key
from ..rows import MAX_BYTES, MAX_ROWS, BadData, RawRow, Wanted
from .collect import input_id
from .draft import COLUMNS

Row = dict[str, Any]

SUFFIXES = (".jsonl", ".ndjson", *TABLES)
# Without `tags` a row could not be a draft, and without `id` an edited row would be added again.
WANTED = Wanted(("input", "tags", "id"), usual=COLUMNS)
LONGEST_CELL = 32_767


class Destination:
    def __init__(self, path: Path) -> None:
        self.path, self.suffix = path, path.suffix.lower()
        if self.suffix not in SUFFIXES:
            raise DatasetError(f"{path}: the rows can be written as {', '.join(SUFFIXES)}.")
        self.rows: list[RawRow] = []
        self.columns: list[str] = list(COLUMNS)

    def read(self) -> set[str]:
        """The ids that need no new row, since the file has that id or that input."""
        with self.named_errors():
            self.rows = read_rows(self.path, WANTED, SUFFIXES) if self.path.exists() else []
            rows = (
                {column_key(name): cell for name, cell in row.items()}
                for _, row in self.rows
                if isinstance(row, dict)
            )
            return {
                key for row in rows for key in (read_id(row.get("id")), input_id(row.get("input")))
            }

    def holds(self, row: Row) -> bool:
        """Excel counts a cell's length in UTF-16."""
        sizes = (len(as_text(cell).encode("utf-16-le")) // 2 for cell in row.values())
        return self.suffix != ".xlsx" or max(sizes) <= LONGEST_CELL

    def append(self, rows: Iterable[Row]) -> None:
        with self.named_errors(), replacing(self.path, suffix=self.suffix) as draft:
            rows = self.within_limit(rows)
            if self.suffix == ".xlsx":
                from .sheet import append_to_sheet

                append_to_sheet(self.path, draft, WANTED, lambda header: self.lines(header, rows))
            else:
                self.append_text(draft, rows)
            if draft.stat().st_size > MAX_BYTES:
                raise _too_many("256 MB")
            if self.rows and not self.is_extended_in(draft):
                raise BadData("rows cannot be added to a file of this layout. Name a new file.")

    def within_limit(self, rows: Iterable[Row]) -> Iterator[Row]:
        rows = iter(rows)
        yield from islice(rows, MAX_ROWS - len(self.rows))
        if next(rows, None):
            raise _too_many(f"{MAX_ROWS:,} rows")

    def is_extended_in(self, draft: Path) -> bool:
        try:
            extended = read_rows(draft, WANTED, SUFFIXES)
        except BadData:
            return False
        # As text, because NaN does not equal itself.
        same = all(repr(old) == repr(new) for old, new in zip(self.rows, extended, strict=False))
        return same and len(extended) > len(self.rows)

    def append_text(self, draft: Path, rows: Iterable[Row]) -> None:
        before = self.path.read_bytes() if self.path.exists() else b""
        text = read_text(self.path) if before else ""
        draft.write_bytes(before)
        # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
        new_encoding = "utf-8-sig" if self.suffix in TABLES else "utf-8"
        encoding = json.detect_encoding(before) if before else new_encoding
        line_end = "\r\n" if b"\r\n" in before or b"\r\0\n" in before else "\n"
        with draft.open("a", encoding=encoding, newline="") as file:
            if text and not text.endswith("\n"):
                file.write(line_end)
            if self.suffix in TABLES:
                self.append_lines(file, text, rows, line_end)
            else:
                file.writelines(json.dumps(row, ensure_ascii=False) + line_end for row in rows)

    def append_lines(self, file: io.TextIOBase, text: str, rows: Iterable[Row], end: str) -> None:
        header, delimiter = list(COLUMNS), "\t" if self.suffix == ".tsv" else ","
        if text.strip():
            found, style = layout(text, WANTED)
            header, delimiter = found.cells, style["delimiter"]
        # Quoted throughout, so that no program with another delimiter splits a cell.
        writer = csv.writer(file, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_ALL)
        if not text.strip():
            file.write(delimiter.join(header) + end)
        writer.writerows(self.lines(header, rows, guarded))

    def lines(
        self, header: list[str], rows: Iterable[Row], guard: Callable[[str], str] = str
    ) -> Iterator[list[str]]:
        self.columns = [column_key(name) for name in header]
        for row in rows:
            cells = row | {"tags": ",".join(row["tags"])}
            yield ["" if cells.get(k) is None else guard(as_text(cells[k])) for k in self.columns]

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        try:
            yield
        except BadData as problem:
            error = problem.within(str(self.path), line_unit(self.path))
            raise DatasetError(f"{error} Nothing was written.") from None


def _too_many(limit: str) -> BadData:
    return BadData(f"a dataset holds at most {limit}. Take a sample with --limit.")
