"""Finds the actual calls that fit an expected one, without comparing it with each of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..alternatives import is_one_of, options_of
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
            likely = self.narrowed(self.named([call.name, *stand_ins]), wanted)
            self.known[key] = {at for at in likely if not self.calls[at].wrong_argument(wanted)}
        return self.known[key]

    def narrowed(self, calls: set[int], wanted: Any, path: str = "") -> set[int]:
        """Those that have each of the wanted leaves, which every call that fits must."""
        if is_one_of(wanted):
            return set().union(*(self.narrowed(calls, each, path) for each in options_of(wanted)))
        if not isinstance(wanted, dict | list):
            return calls & self.by_leaf[path, spelled(simplified(wanted))]
        for key, item in _members(wanted):
            calls = self.narrowed(calls, item, f"{path}/{key}")
        return calls


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, item in _members(value):
            yield from _leaves(item, f"{path}/{key}")
    else:
        yield path, spelled(simplified(value))


def _members(value: dict[str, Any] | list[Any]) -> Iterable[tuple[Any, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value)
