"""`one_of`: an expected value that any of several answers satisfies."""

from __future__ import annotations

from typing import Any

from ..core.errors import ScoreError
from .arguments import items_in

KEY = "$one_of"


def one_of(values: Any) -> dict[str, list[Any]]:
    """Stands for any of `values` in `exact_match`, `contains` and a trajectory's arguments.

    It is plain data, so a dataset can hold it too: {"$one_of": ["billing", "refunds"]}.
    """
    return {KEY: items_in(values, "The argument of one_of()")}


def is_one_of(expected: Any) -> bool:
    return type(expected) is dict and KEY in expected and len(expected) == 1


def options_of(expected: Any) -> list[Any]:
    """Any other value is its own only option."""
    if not is_one_of(expected):
        return [expected]
    if not (options := items_in(expected[KEY], KEY)):
        raise ScoreError(
            "one_of() has no values, so there is nothing to compare with. Give it at least one.",
            reason="no expected value",
        )
    return options
