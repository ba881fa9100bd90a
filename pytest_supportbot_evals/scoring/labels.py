"""Which values are short and stable enough to stand in a reason or a confusion matrix."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .alternatives import is_one_of, options_of
from .equality import is_number, simplified
from .excerpts import ABSENT

LABEL = re.compile(r"[^\s@,!。，！？]+( [^\s@,!。，！？]+){0,3}")
MAX_LABEL_BYTES = 64
MAX_LABEL_NUMBER = 999
MAX_OPTIONS = 4

Reason = str | Callable[[Any, Any], str | None] | None


def label(value: Any) -> str | None:
    """None for free text, measurements and structures. `value` is already simplified."""
    if isinstance(value, str):
        if len(value) > MAX_LABEL_BYTES or len(value.encode(errors="replace")) > MAX_LABEL_BYTES:
            return None
        if value in ("TRUE", "FALSE"):
            return value.lower()
        return value if LABEL.fullmatch(value) else None if value else "(empty)"
    if isinstance(value, bool):
        return str(value).lower()
    if is_number(value):
        return str(int(value)) if abs(value) <= MAX_LABEL_NUMBER and value == int(value) else None
    if is_one_of(value):
        options = [label(simplified(option)) for option in options_of(value)]
        return (
            " or ".join(map(str, options)) if all(options) and len(options) <= MAX_OPTIONS else None
        )
    return "null" if value is None else "(missing)" if value is ABSENT else None


def own_reason(reason: Reason, actual: Any, expected: Any) -> str | None:
    """The suite's own name for a miss, if it has one."""
    return reason(actual, expected) if callable(reason) else reason
