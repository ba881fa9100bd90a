"""Reading span attributes, whose dotted names may be kept flat or nested."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ...messages import objects
from ...paths import decoded, lookup


def attribute(attributes: dict[str, Any], *names: str) -> Any:
    """The first of these that has a value."""
    found = (lookup(attributes, name) for name in names)
    return next((value for value in found if value not in (None, "")), None)


def numbered(attributes: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """The list that was flattened to `name.0.key`, `name.1.key` and so on."""
    items: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    prefix = f"{name}."
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                items[int(number)][rest] = value
    return [items[number] for number in sorted(items)] or objects(decoded(lookup(attributes, name)))
