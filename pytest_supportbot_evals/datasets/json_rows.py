"""JSON and JSON Lines, read a row at a time so that each row knows its line."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .paths import column_key, first_keys
from .rows import LIST_KEYS, BadData, RawRow, Wanted, listed, too_deep

GAP = re.compile(r"(?:[\s,\ufeff]++|//[^\n]*+)*+")  # what people leave between rows
COMMA_BEFORE_END = re.compile(r",\s*[\]}]")
COLON = re.compile(r"\s*:\s*")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise BadData(f"the key {listed([key])} is given twice. Keep one.")
    return value


DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def json_rows(text: str, wanted: Wanted) -> Iterator[RawRow]:
    """Objects one after another, a list of them, or one object that holds such a list."""
    cursor = _Cursor(text)
    if cursor.peek() == "[":
        yield from cursor.items()
        if cursor.peek():
            raise BadData("there is more text after the list of rows. Remove it.", cursor.line)
    elif cursor.peek():
        first = cursor.row()
        if not cursor.peek() and (key := list_key(first[1], wanted)):
            yield from _Cursor(text).member(key).items()
            return
        yield first
        while cursor.peek():
            yield cursor.row()


def list_key(document: Any, wanted: Wanted) -> str | None:
    """The key that holds the rows, if this is a wrapper and not itself a row."""
    if not isinstance(document, dict):
        return None
    if not set(map(column_key, document)).isdisjoint(first_keys(wanted.required[0])):
        return None
    keys = [key for key in LIST_KEYS if isinstance(document.get(key), list)]
    return keys[0] if len(keys) == 1 else None


class _Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.line = 1

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self.text, self.at):
            self.move(match.end())

    def peek(self) -> str:
        self.skip(GAP)
        return self.text[self.at : self.at + 1]

    def row(self) -> RawRow:
        line = self.line
        try:
            value, end = DECODER.raw_decode(self.text, self.at)
        except json.JSONDecodeError as problem:
            raise BadData(self.syntax_advice(problem), line) from None
        except RecursionError:
            raise too_deep(line) from None
        except (BadData, ValueError) as problem:  # ValueError: a number of thousands of digits
            raise BadData(str(problem), line) from None
        self.move(end)
        return line, value

    def syntax_advice(self, problem: json.JSONDecodeError) -> str:
        if self.text.startswith("<<<<<<<", problem.pos):
            return "there is an unresolved merge conflict. Resolve it."
        # Python 3.13 points at the comma, and earlier versions at the bracket.
        comma = COMMA_BEFORE_END.match(self.text, self.text.rfind(",", 0, problem.pos + 1))
        if comma and comma.end() > problem.pos:
            line = self.text.count("\n", 0, comma.end()) + 1
            return f"a comma comes before the closing bracket on line {line}. Delete it."
        return (
            f"the row is not valid JSON ({problem.msg.removesuffix(' at')} at line "
            f"{problem.lineno}, column {problem.colno}). Check its quotes, commas and brackets."
        )

    def items(self) -> Iterator[RawRow]:
        self.move(self.at + 1)
        while (ahead := self.peek()) != "]":
            if not ahead:
                raise BadData("the list of rows is never closed. Is the file cut off?", self.line)
            yield self.row()
        self.move(self.at + 1)

    def member(self, key: str) -> _Cursor:
        """Move to a value of the top-level object, which is known to be valid."""
        self.peek()
        self.move(self.at + 1)
        while True:
            self.peek()
            _, name = self.row()
            self.skip(COLON)
            if name == key:
                return self
            self.row()
