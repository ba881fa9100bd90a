"""Naming a part of a row or a log line: by a key, or by a path such as `messages[-1].content`."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

BOUNDARY = re.compile(r"\.|\[(?=-?\d+\])|\Z")
INDEX = re.compile(r"(-?\d+)\]?(?:[.\[]|\Z)")


@lru_cache(maxsize=4096)
def column_key(name: Any) -> str:
    """`Order ID`, `order-id` and `order_id` are one column."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return "_".join(re.findall(r"[^\s\-\ufeff\u200b]+", text))


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    """With `traceId`, `traceID` and `trace_id` all as `traceid`."""
    return {_folded(key): value for key, value in record.items()}


@lru_cache(maxsize=1024)
def _folded(key: str) -> str:
    return key.replace("_", "").lower()


def lookup(value: Any, path: str, *, loosely: bool = False) -> Any:
    """None if the path leads nowhere. A key may hold dots, and JSON in a text is entered.

    `loosely` matches keys as column names are matched.
    """
    if not path:
        return value
    value = decoded(value)
    if isinstance(value, list | tuple):
        index = INDEX.match(path.removeprefix("["))
        if not index or not -len(value) <= int(index[1]) < len(value):
            return None
        return lookup(value[int(index[1])], index.string[index.end() :], loosely=loosely)
    if isinstance(value, Mapping):
        members = {column_key(key): item for key, item in value.items()} if loosely else value
        for key, rest in _splits(path):
            member = value.get(key, members.get(column_key(key))) if loosely else value.get(key)
            if member is not None and (found := lookup(member, rest, loosely=loosely)) is not None:
                return found
    return None


def first_keys(path: str) -> list[str]:
    """The columns that a path may start at. A column's own name may hold dots."""
    return [column_key(key) for key, _ in _splits(path)]


@lru_cache(maxsize=256)
def _splits(path: str) -> list[tuple[str, str]]:
    """Each way to cut the path into a key and the rest, the longest key first."""
    return [(path[: cut.start()], path[cut.end() :]) for cut in BOUNDARY.finditer(path)][::-1]


def decoded(value: Any) -> Any:
    """The object or list that a text holds as JSON. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
