"""YAML, built from the parser's events so that types, aliases and depth stay in our hands.

A bare value is typed only where JSON would type it: `no`, `007`, `12:30` and dates stay text.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ..core.plain import MAX_DEPTH
from .json_rows import list_key
from .numbers import JSON_NUMBER
from .paths import column_key
from .rows import (
    BYTES_PER_VALUE,
    MAX_ROWS,
    BadData,
    ExpandedSize,
    RawRow,
    Wanted,
    listed,
    too_deep,
    too_many_rows,
)

WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
STANDARD_TAG = "tag:yaml.org,2002:"
TYPED_TAGS = {STANDARD_TAG + name for name in ("int", "float", "bool", "null")}
KNOWN_TAGS = {None, "!", *TYPED_TAGS, *(STANDARD_TAG + name for name in ("str", "seq", "map"))}
ROW_DEPTH = 2  # at most: in a list, in a wrapper


class _Anchor(NamedTuple):
    value: Any
    size: int


def yaml_rows(text: str, wanted: Wanted) -> Iterator[RawRow]:
    """A list of rows, a mapping that holds such a list, or a row in each document."""
    builder = _Builder(yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    try:
        for start, document in builder.documents():
            rows = document[key] if (key := list_key(document, wanted)) else document
            if isinstance(rows, list):
                yield from zip(builder.item_lines[id(rows)], rows, strict=True)
            elif rows is not None:
                yield start, rows
    except yaml.YAMLError as problem:
        mark = getattr(problem, "problem_mark", None)
        cause = getattr(problem, "problem", None) or getattr(problem, "reason", None) or ""
        line = mark.line + 1 if mark else None
        if "nesting depth" in cause:  # the parser looks ahead, and met its own limit first
            raise too_deep(line) from None
        raise BadData(
            f"it is not valid YAML ({cause}). Indent with plain spaces, and put quotes around text "
            "that holds `: ` or starts with a symbol.",
            line,
        ) from None


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, _Anchor] = {}
        self.size = ExpandedSize()
        self.item_lines: dict[int, list[int]] = {}

    def documents(self) -> Iterator[RawRow]:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                yield _line(event), self.node(event, 0)

    def node(self, event: Any, depth: int, *, as_text: bool = False) -> Any:
        line = _line(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise BadData(f"the alias *{event.anchor} has no complete anchor above it.", line)
            value, size = self.anchors[event.anchor]
            self.size.add(size, line)
            return value
        if event.tag not in KNOWN_TAGS:
            raise BadData(f"the tag {listed([event.tag])} is not read. Quote the value.", line)
        if depth > MAX_DEPTH + ROW_DEPTH + 1:
            raise too_deep(line)
        before = self.size.bytes
        if isinstance(event, yaml.ScalarEvent):
            self.size.add(BYTES_PER_VALUE + len(event.value), line)
            value = _scalar(event, as_text)
        else:
            self.size.add(8 * BYTES_PER_VALUE, line)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self.sequence(depth) if is_list else self.mapping(depth)
        if event.anchor:
            self.anchors[event.anchor] = _Anchor(value, self.size.bytes - before)
        return value

    def sequence(self, depth: int) -> list[Any]:
        items: list[Any] = []
        lines: list[int] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            if depth == 0 and len(items) == MAX_ROWS:
                raise too_many_rows()
            lines.append(_line(event))
            items.append(self.node(event, depth + 1))
        self.item_lines[id(items)] = lines
        return items

    def mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = self.node(event, depth + 1, as_text=True)
            if not isinstance(key, str):
                raise BadData("a key is not text. Quote a value that starts with {.", _line(event))
            if key in own:
                raise BadData(f"the key {listed([key])} is given twice. Keep one.", _line(event))
            is_id = depth <= ROW_DEPTH and column_key(key) == "id"  # 1.10 is not 1.1
            own[key] = self.node(next(self.events), depth + 1, as_text=is_id)
        merged = own.pop("<<", [])
        for parent in merged if isinstance(merged, list) else [merged]:
            if not isinstance(parent, dict):
                raise BadData("`<<` takes a mapping or a list of them.", _line(event))
            for key, value in parent.items():
                own.setdefault(key, value)
        return own


def _scalar(event: Any, as_text: bool) -> Any:
    text = event.value
    bare = event.tag in TYPED_TAGS or (event.tag is None and not event.style)
    if as_text or not bare:
        return text
    is_number = JSON_NUMBER.fullmatch(text) and ("." in text or "e" not in text.lower())  # not 1e3
    return json.loads(text) if is_number else WORDS.get(text, text)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
