"""The JSON values in a log file, one at a time, so that the file is never in memory."""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from ..formats import refuse_lfs_pointer
from ..rows import MAX_BYTES, BadData

CHUNK = 2**16
GAP = re.compile(r"[\s,\ufeff]*")
DECODER = json.JSONDecoder()
NOT_JSON = object()


def read_records(path: Path, progress: Callable[[int], None]) -> Iterator[tuple[int, Any]]:
    """Each value with its line. A line that is not JSON gives `NOT_JSON`.

    `progress` is told how many more bytes were read.
    """
    try:
        with path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
            encoding = json.detect_encoding(stream.peek(4)[:4])
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            done = 0
            for record in _Scanner(text).values():
                yield record
                if raw.seekable() and (position := raw.tell()) > done:
                    progress(position - done)
                    done = position
    except (OSError, EOFError, UnicodeError, zlib.error) as problem:
        raise BadData(
            f"it cannot be read ({getattr(problem, 'strerror', 0) or problem})."
        ) from None


class _Scanner:
    """Reads JSON Lines, JSON documents one after another, and the items of one long list."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.text, self.at, self.line = "", 0, 1
        self.read_more()
        refuse_lfs_pointer(self.text)

    def values(self) -> Iterator[tuple[int, Any]]:
        while opening := self.peek():
            line = self.line
            if opening not in "{[":
                yield line, _after_prefix(self.rest_of_line())
                continue
            try:
                yield line, self.value(whole=opening == "{")
            except _LongList:
                yield from self.items()
            except (ValueError, RecursionError) as problem:
                text = self.rest_of_line()
                if text.strip() in ("{", "[", "[{") and self.text[self.at :][:2] != "\n{":
                    raise _damaged(problem, line) from None
                yield line, _after_prefix(text)

    def items(self) -> Iterator[tuple[int, Any]]:
        self.move(self.at + 1)
        while self.peek() != "]":
            try:
                yield self.line, self.value()
            except (ValueError, RecursionError) as problem:
                raise _damaged(problem, self.line) from None
        self.move(self.at + 1)

    def value(self, *, whole: bool = True) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as problem:
                if self.text.find("\n", problem.pos) >= 0:
                    raise
                if not whole and len(self.text) - self.at >= CHUNK:
                    raise _LongList from None
                if not self.read_more():
                    raise
            else:
                self.move(end)
                return value

    def peek(self) -> str:
        while True:
            if gap := GAP.match(self.text, self.at):
                self.move(gap.end())
            if self.at < len(self.text) or not self.read_more():
                return self.text[self.at : self.at + 1]

    def rest_of_line(self) -> str:
        while (end := self.text.find("\n", self.at)) < 0 and self.read_more():
            pass
        text = self.text[self.at : end if end >= 0 else None]
        self.move(self.at + len(text))
        return text

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def read_more(self) -> bool:
        unread = self.text[self.at :]
        if len(unread) >= MAX_BYTES:
            raise BadData("one JSON value is over 256 MB. Export it as JSON Lines.", self.line)
        more = self.file.read(max(CHUNK, len(unread)))
        self.text, self.at = unread + more, 0
        return bool(more)


class _LongList(Exception):
    pass


def _after_prefix(line: str) -> Any:
    """A logger may put its time and level before the JSON."""
    try:
        return json.loads(line[line.index("{") :])
    except (ValueError, RecursionError):
        return NOT_JSON


def _damaged(problem: Exception, line: int) -> BadData:
    cause = str(getattr(problem, "msg", problem)).removesuffix(" at")
    return BadData(
        f"the JSON that starts here is damaged or cut off ({cause}). Export it again.", line
    )
