"""The one rule by which scorers decide that two values are the same."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from enum import Enum
from functools import partial
from numbers import Integral, Real
from typing import Any, NamedTuple

from ..core.plain import opened, plain
from ..datasets.numbers import JSON_NUMBER
from .alternatives import is_one_of, options_of
from .excerpts import ABSENT

BOOL_SPELLINGS = {"true": True, "false": False, "TRUE": True, "FALSE": False}  # JSON's and Excel's
JSON_TYPES = (str, int, float, bool, type(None), dict, list)


class Field(NamedTuple):
    name: str  # dotted, and "" for a bare value
    actual: Any
    expected: Any


def equal(actual: Any, expected: Any, *, whole: bool = False) -> bool:
    """Text ignores outer whitespace, and equals the number or bool that it spells in JSON.

    Mappings, at any depth, are compared on the expected fields, unless they are empty or `whole`
    is set. Lists are compared in order. True never equals 1, and NaN equals nothing.
    """
    actual, expected = simplified(actual), simplified(expected)
    if is_one_of(expected):
        return any(equal(actual, option, whole=whole) for option in options_of(expected))
    if actual is ABSENT:
        return False
    if isinstance(actual, str) and isinstance(expected, str):
        return actual == expected
    if isinstance(expected, dict):
        found = _as_fields(actual)
        if found is None or ((whole or not expected) and len(found) != len(expected)):
            return False
        return all(equal(found.get(k, ABSENT), v, whole=whole) for k, v in expected.items())
    if isinstance(expected, list | Set) and isinstance(actual, list | Set):
        if isinstance(expected, Set) or isinstance(actual, Set):
            actual, expected = sorted(actual, key=_order), sorted(expected, key=_order)
        return len(actual) == len(expected) and all(
            map(partial(equal, whole=whole), actual, expected)
        )
    if isinstance(actual, str) or isinstance(expected, str):
        text, other = (actual, expected) if isinstance(actual, str) else (expected, actual)
        if not isinstance(other, JSON_TYPES):  # such as a date or a UUID
            return text in (str(other), other.isoformat() if hasattr(other, "isoformat") else None)
        actual, expected = spelled(actual), spelled(expected)
    return isinstance(actual, bool) == isinstance(expected, bool) and bool(actual == expected)


def fields(actual: Any, expected: Any, name: str = "") -> Iterator[Field]:
    """The values that `equal` compares, one for each expected field.

    A `one_of` that is satisfied gives way to the option that satisfies it.
    """
    actual, expected = simplified(actual), simplified(expected)
    if is_one_of(expected):
        fitting = (option for option in options_of(expected) if equal(actual, option))
        yield Field(name, actual, simplified(next(fitting, expected)))
        return
    found = _as_fields(actual) if isinstance(expected, dict) and expected else None
    if found is None:
        yield Field(name, actual, expected)
        return
    for key, value in expected.items():
        yield from fields(found.get(key, ABSENT), value, f"{name}.{key}" if name else key)


def simplified(value: Any) -> Any:
    """The outermost level of a value as a JSON type, where it has one."""
    if isinstance(value, Enum):
        return simplified(value.value)
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip().replace("\r\n", "\n"))
    if value is None or type(value) in (int, float, bool, list):
        return value
    if isinstance(value, Mapping):
        return {str(plain(key)): item for key, item in value.items()}
    if hasattr(type(value), "_asdict"):
        return value._asdict()
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Real | Decimal):
        if isinstance(value, Integral) or (isinstance(value, Decimal) and is_whole(value)):
            return int(value)
        return float(value)
    return value if (contents := opened(value)) is value else simplified(contents)


def is_whole(value: Decimal) -> bool:
    return value.is_finite() and value.adjusted() < 100 and value == value.to_integral_value()


def spelled(value: Any) -> Any:
    """The number or bool that a text spells, or else the value as it is."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if JSON_NUMBER.fullmatch(value) else BOOL_SPELLINGS.get(value, value)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _as_fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, dict):
        return value
    return None if value is ABSENT else getattr(value, "__dict__", None)


def _order(value: Any) -> str:
    return repr(plain(spelled(simplified(value))))
