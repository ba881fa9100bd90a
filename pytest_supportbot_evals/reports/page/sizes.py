"""Cutting what goes into the page, so that the whole stays small enough to share."""

from __future__ import annotations

import json
from itertools import islice
from typing import Any, NamedTuple

from ...core.plain import plain


class Limit(NamedTuple):
    characters: int
    items: int


LIMITS = (Limit(20_000, 1000), Limit(2000, 200), Limit(400, 40), Limit(120, 10))
_strict_json = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), check_circular=False, allow_nan=False
).encode


def to_json(data: Any) -> str:
    try:
        return _strict_json(data)
    except ValueError:  # Python reads NaN in a model's JSON, and a browser does not
        return _strict_json(plain(data))


def encode(data: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return to_json(data).replace("<", "\\u003c")


def size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "backslashreplace"))


def shorten(value: Any, limit: Limit) -> Any:
    """Every cut leaves a mark that says how much is gone."""
    if isinstance(value, str):
        over = len(value) - limit.characters
        return (
            f"{value[: limit.characters]}… [cut: {over:,} more characters]" if over > 0 else value
        )
    if isinstance(value, list):
        kept = [shorten(item, limit) for item in value[: limit.items]]
        over = len(value) - limit.items
        return [*kept, f"… [cut: {over:,} more items]"] if over > 0 else kept
    if isinstance(value, dict):
        pairs = islice(value.items(), max(limit.items, 20))
        fields = {shorten(key, limit): shorten(item, limit) for key, item in pairs}
        over = len(value) - len(fields)
        return fields | {"…": f"… [cut: {over:,} more fields]"} if over else fields
    return value


def short_reason(reason: str) -> str:
    """Links filter on a reason, so it is cut alike wherever it is."""
    return reason if len(reason) <= LIMITS[2].characters else str(shorten(reason, LIMITS[2]))


def fair_room(room: float, sizes: list[int], shares: list[int]) -> float:
    """The bytes for one share, once the small items have taken the little that they need."""
    shares_left = sum(shares)
    if sum(sizes) > room:
        for need, share in sorted(zip(sizes, shares, strict=True), key=lambda row: row[0] / row[1]):
            if need / share > room / shares_left:
                return room / shares_left
            room, shares_left = room - need, shares_left - share
    return float("inf")


def all_within(values: list[Any], room: int) -> list[Any]:
    """The values, with the largest cut until they fit in about `room` bytes."""
    sizes = [size(to_json(value)) for value in values]
    each = fair_room(room, sizes, [1] * len(values))
    return [
        value if need <= min(each, LIMITS[0].characters) else _fitted(value, each)
        for value, need in zip(values, sizes, strict=True)
    ]


def _fitted(value: Any, room: float) -> Any:
    for limit in LIMITS:
        if size(to_json(cut := shorten(value, limit))) <= room:
            break
    return cut
