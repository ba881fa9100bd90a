"""Reading fields of JSON that a server may have left out, or filled with anything."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]


def amount(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < math.inf else None


def section(body: Any, key: str) -> Json:
    found = body.get(key) if isinstance(body, dict) else None
    return found if isinstance(found, dict) else {}


def count(usage: Json, *keys: str) -> int | None:
    """The sum of those that are given, or None if none is."""
    total = None
    for key in keys:
        if key in usage and (given := amount(usage[key])) is not None:
            total = (total or 0) + int(given)
    return total


def present(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if source.get(key)}


def listed(value: Any) -> list[Any]:
    """Where a format takes one item or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def first_of(source: Json, keys: Iterable[str]) -> Any:
    return next((source[key] for key in keys if source.get(key)), None)
