"""Which results to hold against which, within one run or across two."""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations, product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

    from .comparison import Side

Pair = tuple["Side", "Side"]


def by_test(sides: Iterable[Side]) -> dict[str, list[Side]]:
    groups = defaultdict(list)
    for side in sides:
        groups[side.suite["test"]].append(side)
    return dict(groups)


def pairs_within(sides: list[Side]) -> list[Pair]:
    """In each suite, the pairs that differ in the model alone or in the variant alone."""
    groups = by_test(sides).values()
    return [pair for group in groups for pair in _closest(list(combinations(group, 2)))]


def headline_pairs(sides: list[Side]) -> list[Pair]:
    """In each suite, the variants on the first model and the models on the last variant.

    They are picked by their order and never by their scores, which would flatter the p-values.
    """
    pairs = []
    for group in by_test(sides).values():
        variants = [side for side in group if side.suite["model"] == group[0].suite["model"]]
        models = [side for side in group if side.suite["variant"] == variants[-1].suite["variant"]]
        pairs += [(rivals[0], other) for rivals in (variants, models) for other in rivals[1:]]
    return pairs


def pairs_across(sides_a: list[Side], sides_b: list[Side]) -> list[Pair]:
    """Like with like; what is left of a suite, such as a swapped model, with its closest."""
    tests_a, tests_b = by_test(sides_a), by_test(sides_b)
    pairs = []
    for test, group_b in tests_b.items():
        group_a = tests_a.get(test) or _moved_suite(group_b[0].suite["name"], tests_a, tests_b)
        setups_a = {_setup(side): side for side in group_a}
        setups_b = {_setup(side): side for side in group_b}
        pairs += [(setups_a[setup], side) for setup, side in setups_b.items() if setup in setups_a]
        left_a = [side for setup, side in setups_a.items() if setup not in setups_b]
        left_b = [side for setup, side in setups_b.items() if setup not in setups_a]
        pairs += _closest(list(product(left_a, left_b)))
    return pairs


def unpaired(sides: list[Side], pairs: list[Pair]) -> list[Side]:
    paired = {id(side) for pair in pairs for side in pair}
    return [side for side in sides if id(side) not in paired]


def _setup(side: Side) -> tuple[str | None, str | None]:
    return side.suite["model"], side.suite["variant"]


def _closest(pairs: list[Pair]) -> list[Pair]:
    """Those that share a model or a variant, if any do."""
    near = [
        (a, b)
        for a, b in pairs
        if a.suite["model"] == b.suite["model"] or a.suite["variant"] == b.suite["variant"]
    ]
    return near or pairs


def _moved_suite(
    name: str, tests_a: dict[str, list[Side]], tests_b: dict[str, list[Side]]
) -> list[Side]:
    """A suite that moved to another file is known by its name, if that leaves no doubt."""
    gone, new = (
        [
            group
            for test, group in own.items()
            if test not in other and group[0].suite["name"] == name
        ]
        for own, other in ((tests_a, tests_b), (tests_b, tests_a))
    )
    return gone[0] if len(gone) == len(new) == 1 else []
