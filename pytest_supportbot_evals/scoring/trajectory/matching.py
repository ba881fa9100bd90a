"""Pairs expected calls with actual ones.

A set of actual calls is a bit mask, with bit i for call i, so that 500 calls against 500 take
thousands of steps and not 250,000. `fits[e]` is the mask of the calls that expected call e accepts.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from operator import or_
from typing import Any

from ..equality import simplified, spelled
from .calls import Call

Pairs = dict[int, int]  # expected position -> actual position


class CallIndex:
    """Finds the actual calls that fit an expected one, without comparing it with each."""

    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls
        self.by_name: defaultdict[str, int] = defaultdict(int)
        for position, call in enumerate(calls):
            self.by_name[call.name] |= 1 << position
        self.by_arguments: dict[str, int] = {}

    def named(self, names: Iterable[str]) -> int:
        return reduce(or_, (self.by_name[name] for name in names), 0)

    def fits(self, call: Call, stand_ins: Iterable[str] = ()) -> int:
        mask = self.named([call.name, *stand_ins])
        if not call.arguments or not mask:
            return mask
        if (key := repr(call.arguments)) not in self.by_arguments:
            candidates = (1 << len(self.calls)) - 1
            for leaf in _leaves(call.arguments):
                candidates &= self.by_leaf[leaf]
            self.by_arguments[key] = sum(
                1 << position
                for position in positions(candidates)
                if not self.calls[position].wrong_argument(call.arguments)
            )
        return mask & self.by_arguments[key]

    @cached_property
    def by_leaf(self) -> defaultdict[tuple[str, Any], int]:
        masks: defaultdict[tuple[str, Any], int] = defaultdict(int)
        for position, call in enumerate(self.calls):
            for leaf in _leaves(call.arguments):
                masks[leaf] |= 1 << position
        return masks


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Values that are `equal` share all the expected one's leaves; the reverse need not hold."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, f"{path}/{key}")
    else:
        yield path, spelled(simplified(value))


def positions(mask: int) -> Iterator[int]:
    while mask:
        yield _first(mask)
        mask &= mask - 1


def _first(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def assignment(fits: dict[int, int]) -> Pairs:
    """As many pairs as there can be and, if all are paired, ending as early as they can.

    Each expected call takes the earliest free call that it can reach, by moving others aside.
    """
    pairs: Pairs = {}
    owners: dict[int, int] = {}
    free = reduce(or_, fits.values(), 0)
    for newcomer in fits:
        reached_by: dict[int, int] = {}
        seen, queue = 0, deque([newcomer])
        while queue and free and not seen & free & -free:
            expected = queue.popleft()
            fresh = fits[expected] & ~seen
            seen |= fresh
            if fresh & free:
                reached_by[_first(fresh & free)] = expected
            if not fresh & free & -free:
                for taken in positions(fresh & ~free):
                    reached_by[taken] = expected
                    queue.append(owners[taken])
        position = _first(seen & free) if seen & free else None
        if position is not None:
            free ^= 1 << position
        while position is not None:
            expected = owners[position] = reached_by[position]
            pairs[expected], position = position, pairs.get(expected)
    return pairs


def embedding(fits: list[int], sizes: list[int]) -> Pairs | None:
    """Pair every expected call, each step after the one before, or give None if none can.

    Ending each step as early as it can leaves the most room for the rest, so this is optimal.
    """
    pairs: Pairs = {}
    start = 0
    for step in _steps(sizes):
        found = assignment({expected: fits[expected] >> start << start for expected in step})
        if len(found) < len(step):
            return None
        pairs |= found
        start = max(found.values()) + 1
    return pairs


def closest_pairs(fits: list[int], sizes: list[int], calls: int) -> Pairs:
    """For a miss: pairs that keep the steps' order and leave little over, to show what differs."""
    steps = _steps(sizes)
    slots: list[int] = []
    for step in steps:
        slots += [reduce(or_, (fits[expected] for expected in step))] * len(step)
    anchors = _longest_common(slots, calls)
    pairs: Pairs = {}
    start, later = 0, deque(sorted(anchors.items()))
    for step in steps:
        while later and later[0][0] < step.stop:
            later.popleft()
        window = (1 << (later[0][1] if later else calls)) - (1 << start)
        found = assignment({expected: fits[expected] & window for expected in step})
        pairs |= found
        start = max(found.values(), default=start - 1) + 1
    return pairs


def _steps(sizes: list[int]) -> list[range]:
    return [range(*ends) for ends in pairwise(accumulate(filter(None, sizes), initial=0))]


def _longest_common(fits: list[int], calls: int) -> Pairs:
    """The longest common subsequence, with each line of the usual table held in one integer.

    Bit j of a line is 0 where the length grows at actual call j.
    """
    everything = (1 << calls) - 1
    lines = [everything]
    for mask in fits:
        line = lines[-1]
        lines.append((line + (line & mask) | line & ~mask) & everything)
    pairs: Pairs = {}
    expected, end = len(fits), calls
    while expected and (end := (~lines[expected] & (1 << end) - 1).bit_length()):
        before = (1 << end) - 1
        if (lines[expected] & before).bit_count() < (lines[expected - 1] & before).bit_count():
            end -= 1
            pairs[expected - 1] = end
        expected -= 1
    return pairs
