"""Tables with any columns, for programs that keep more than a dataset in spreadsheets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from ..core.errors import DatasetError
from .formats import TABLES, line_unit, read_rows
from .numbers import decimal_mark, read_number
from .paths import column_key
from .rows import BadData, Wanted, shortened


class TableRow(dict[str, str]):
    """Text cells without outer spaces, by lower-case column name with underscores."""

    line: int
    where: str  # such as "runs.csv, line 7"
    decimal_mark: Callable[[], str | None]

    def __missing__(self, column: str) -> str:
        if column_key(column) not in self:
            raise KeyError(column)
        return self[column_key(column)]

    def number(self, column: str) -> float:
        try:
            return read_number(self[column], self.decimal_mark())
        except ValueError as problem:
            raise DatasetError(
                f"{self.where}: `{column}` is '{shortened(self[column])}', which {problem}. "
                "Write a plain number, such as 1234.5."
            ) from None


def read_table(path: Path, required: Sequence[str]) -> list[TableRow]:
    """Read a CSV, TSV or xlsx file whose header has at least the `required` columns."""
    unit = line_unit(path)
    try:
        raw_rows = read_rows(path, Wanted(tuple(map(column_key, required))), TABLES)
        if not raw_rows:
            raise BadData("it has no rows. Export it again.")
    except BadData as problem:
        raise problem.within(str(path), unit) from None
    rows: list[TableRow] = []
    mark = cache(lambda: decimal_mark(cell for row in rows for cell in row.values()))
    for line, cells in raw_rows:
        row = TableRow((key, cell.strip()) for key, cell in cells.items())
        row.line, row.where, row.decimal_mark = line, f"{path}, {unit} {line}", mark
        rows.append(row)
    return rows
