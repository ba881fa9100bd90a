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
    known = [usage[key] for key in keys if amount(usage.get(key)) is not None]
    return int(sum(known)) if known else None


def present(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if source.get(key)}


def listed(value: Any) -> list[Any]:
    """Where a format takes one item or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def first_of(source: Json, keys: Iterable[str]) -> Any:
    return next((source[key] for key in keys if source.get(key)), None)
