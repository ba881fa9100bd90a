"""Finds the actual calls that fit an expected one, without comparing it with each of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..equality import simplified, spelled
from .calls import ToolUse


class CallIndex:
    """Calls are given by their positions."""

    def __init__(self, calls: list[ToolUse]) -> None:
        self.calls = calls
        self.by_name: defaultdict[str, set[int]] = defaultdict(set)
        self.by_leaf: defaultdict[tuple[str, Any], set[int]] = defaultdict(set)
        for position, call in enumerate(calls):
            self.by_name[call.name].add(position)
            for leaf in _leaves(call.arguments):
                self.by_leaf[leaf].add(position)
        self.known: dict[str, set[int]] = {}

    def named(self, names: Iterable[str]) -> set[int]:
        return set().union(*(self.by_name[name] for name in names))

    def fits(self, call: ToolUse, stand_ins: Iterable[str] = ()) -> set[int]:
        if (key := repr((call, stand_ins))) not in self.known:
            wanted = call.arguments or {}
            likely = self.named([call.name, *stand_ins])
            likely.intersection_update(*(self.by_leaf[leaf] for leaf in _leaves(wanted)))
            self.known[key] = {at for at in likely if not self.calls[at].wrong_argument(wanted)}
        return self.known[key]


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Values that are `equal` share all the expected one's leaves; the reverse need not hold."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, f"{path}/{key}")
    else:
        yield path, spelled(simplified(value))
