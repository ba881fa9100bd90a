"""What every reader is asked for and gives back, and the limits that all of them keep."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import islice
from typing import Any, NamedTuple

from ..core.errors import DatasetError
from ..core.plain import MAX_DEPTH
from ..core.wording import one_line
from .paths import first_keys

MAX_BYTES = 256 * 1024 * 1024
MAX_ROWS = 250_000
BYTES_PER_VALUE = 8  # what even an empty value costs once it is in memory
# As in {"cases": [...]}.
LIST_KEYS = ("cases", "rows", "data", "examples", "items", "tests", "eval_cases", "evalCases")

RawRow = tuple[int, Any]  # the line that it starts on, and its content


class Wanted(NamedTuple):
    """Column keys by which a table's header is told from a title above it."""

    required: tuple[str, ...]  # each a key, or a path that starts at one
    usual: tuple[str, ...] = ()
    never_cut: tuple[str, ...] = ()  # a line that ends before one of these is broken

    def missing(self, keys: Container[str]) -> list[str]:
        return [name for name in self.required if not any(k in keys for k in first_keys(name))]


class BadData(Exception):
    """Raised by code that knows the cause, and perhaps the line, but not the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line

    def within(self, name: str, unit: str) -> DatasetError:
        place = name if self.line is None else f"{name}, {unit} {self.line}"
        return DatasetError(f"{place}: {self}")


class MissingColumns(BadData):
    def __init__(self, missing: Iterable[str], found: Iterable[Any], line: int | None) -> None:
        super().__init__(
            f"there is no column {listed(missing)}. Columns found: {listed(found) or 'none'}. "
            "Add or rename the column.",
            line,
        )


class ExpandedSize:
    """Holds a file to the size limit as it is once aliases and shared strings are filled in."""

    def __init__(self) -> None:
        self.bytes = 0

    def add(self, size: int, line: int | None = None) -> None:
        self.bytes += size
        if self.bytes > MAX_BYTES:
            raise too_large("expands to more", line)


def listed(names: Iterable[Any], most: int = 30) -> str:
    shown = [f"`{shortened(str(name).strip())}`" for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def shortened(text: str) -> str:
    return one_line(text, 60)


def collected(rows: Iterable[RawRow]) -> list[RawRow]:
    kept = list(islice(rows, MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise too_many_rows()
    return kept


def too_many_rows() -> BadData:
    return BadData(f"it has more than the limit of {MAX_ROWS:,} rows. Split it into several.")


def too_large(verb: str, line: int | None = None) -> BadData:
    return BadData(f"it {verb} than the limit of 256 MB. Split it into several files.", line)


def too_deep(line: int | None = None) -> BadData:
    return BadData(f"a value is nested deeper than the limit of {MAX_DEPTH}. Flatten it.", line)


def check_depth(value: Any, depth: int = 0) -> None:
    """`value` is a row, or a part of one."""
    if depth > MAX_DEPTH:
        raise too_deep()
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, (dict, list, tuple)):
            check_depth(item, depth + 1)
