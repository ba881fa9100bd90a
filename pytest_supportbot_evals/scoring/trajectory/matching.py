"""Pairs expected calls with actual ones. Both are known here only by their positions.

`fits[e]` holds the actual calls that expected call e accepts. A step is a range of expected calls
that may come in any order.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

Fits = Sequence[set[int]]
Pairs = dict[int, int]  # expected position -> actual position


def assignment(fits: Fits, wanted: Sequence[int], calls: Iterable[int]) -> Pairs:
    """As many pairs as there can be, made of the earliest calls on each side that allow so many."""
    usable = filter(_any_of(fits, wanted).__contains__, calls)
    pairs = _seat(((call, {e for e in wanted if call in fits[e]}) for call in usable), set(wanted))
    if len(pairs) == len(wanted):
        return pairs
    # Some expected calls stay unpaired. Matching from their side makes those the later ones.
    by_call = _seat(((expected, fits[expected]) for expected in wanted), set(pairs.values()))
    return {expected: call for call, expected in by_call.items()}


def _seat(guests: Iterable[tuple[int, set[int]]], free: set[int]) -> dict[int, int]:
    """Bipartite matching by augmenting paths: the guest on each seat.

    Each guest comes with the seats that suit it. It takes a free one, or else one whose guest can
    move to another, and so on. A guest who has a seat always keeps one.
    """
    seated: dict[int, int] = {}
    suits: dict[int, set[int]] = {}
    movable: set[int] = set()
    for guest, seats in guests:
        suits[guest] = seats
        untried = movable.copy()
        queue: deque[tuple[int, dict[int, int]]] = deque([(guest, {})])  # with the moves so far
        while queue:
            mover, moves = queue.popleft()
            if options := suits[mover] & free:
                seat = min(options)
                seated |= moves | {seat: mover}
                free.remove(seat)
                movable.add(seat)
                break
            taken = suits[mover] & untried
            untried -= taken
            queue += ((seated[seat], moves | {seat: mover}) for seat in taken)
        else:
            movable = untried  # seats that led nowhere now will lead nowhere later
        if not free:
            break
    return seated


def embedding(fits: Fits, steps: list[range], calls: int) -> Pairs | None:
    """Pair every expected call, each step after the one before, or give None if none can.

    Ending each step as early as it can leaves the most room for the rest, so this is optimal.
    """
    pairs: Pairs = {}
    start = 0
    for step in steps:
        found = assignment(fits, step, range(start, calls))
        if len(found) < len(step):
            return None
        pairs |= found
        start = max(found.values()) + 1
    return pairs


def closest_pairs(fits: Fits, steps: list[range], calls: int) -> Pairs:
    """For a miss: pairs that keep the steps' order and leave little over, to show what differs."""
    slots: list[set[int]] = []
    for step in steps:
        slots += [_any_of(fits, step)] * len(step)
    anchors = _longest_common(slots, calls)
    pairs: Pairs = {}
    start = 0
    for step in steps:
        while anchors and anchors[-1][0] < step.stop:
            anchors.pop()
        found = assignment(fits, step, range(start, anchors[-1][1] if anchors else calls))
        pairs |= found
        start = max(found.values(), default=start - 1) + 1
    return pairs


def _any_of(fits: Fits, wanted: Iterable[int]) -> set[int]:
    return set().union(*(fits[expected] for expected in wanted))


def _longest_common(fits: Fits, calls: int) -> list[tuple[int, int]]:
    """The pairs of a longest common subsequence, last first, by Hunt and Szymanski's method."""
    ends = [calls] * (len(fits) + 1)  # ends[n]: the earliest call at which n + 1 pairs can end
    chains: list[Any] = [None] * len(ends)  # chains[n]: those n pairs, as (last pair, the rest)
    for expected, accepted in enumerate(fits):
        for call in sorted(accepted, reverse=True):
            length = bisect_left(ends, call)
            if call < ends[length]:
                ends[length] = call
                chains[length + 1] = (expected, call), chains[length]
    pairs, chain = [], chains[ends.index(calls)]
    while chain:
        pair, chain = chain
        pairs.append(pair)
    return pairs
