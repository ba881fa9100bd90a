"""A `recorded` function's result as JSON, and back with its types."""

from __future__ import annotations

import dataclasses
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import reduce
from pathlib import Path
from typing import Any
from uuid import UUID

from ..core.errors import EvalError
from ..core.plain import fields_of

TAG = "$type"

Codec = tuple[Callable[[Any], Any], Callable[[Any], Any]]

CODECS: dict[type, Codec] = {
    tuple: (list, tuple),
    set: (lambda items: sorted(items, key=repr), set),
    frozenset: (lambda items: sorted(items, key=repr), frozenset),
    dict: (lambda mapping: [list(pair) for pair in mapping.items()], dict),
    bytes: (lambda data: b64encode(data).decode(), b64decode),
    date: (date.isoformat, date.fromisoformat),
    datetime: (datetime.isoformat, datetime.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
    timedelta: (timedelta.total_seconds, lambda seconds: timedelta(seconds=seconds)),
    Decimal: (str, Decimal),
    UUID: (str, UUID),
    type(Path()): (Path.as_posix, Path),
}
TAGS = {kind: "Path" if issubclass(kind, Path) else kind.__name__ for kind in CODECS}
BUILT_IN = {tag: kind for kind, tag in TAGS.items()}


def codec(kind: Any) -> Codec | None:
    """Only kinds of data are rebuilt, so a cassette can never name a function to call."""
    if not isinstance(kind, type):
        return None
    if kind in CODECS:
        return CODECS[kind]
    if issubclass(kind, Enum):
        return (lambda member: member.value, kind)
    if issubclass(kind, tuple) and hasattr(kind, "_make"):
        return (list, kind._make)
    if hasattr(kind, "model_construct"):
        return (dict, lambda fields: kind.model_construct(**fields))
    if dataclasses.is_dataclass(kind):
        return (fields_of, lambda fields: rebuild(kind, fields))
    if kind.__module__ == "numpy" and hasattr(kind, "tolist"):
        array = sys.modules["numpy"].array
        return (lambda item: [item.tolist(), str(item.dtype)], lambda pair: array(*pair)[()])
    return None


def rebuild(kind: Any, fields: dict[str, Any]) -> Any:
    item = object.__new__(kind)
    for name, value in fields.items():
        object.__setattr__(item, name, value)
    return item


def encode(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (str, int, float, bool):
        return value
    if kind is list:
        return [encode(item) for item in value]
    if kind is dict and TAG not in value and all(type(key) is str for key in value):
        return {key: encode(item) for key, item in value.items()}
    if not (found := codec(kind)) or "<locals>" in kind.__qualname__:
        raise EvalError(
            f"A recorded function returned a {kind.__qualname__}, which a cassette cannot hold. "
            "Return JSON data, dates, decimals, or a module's dataclasses or pydantic models.",
            reason="result cannot be recorded",
        )
    tag = TAGS.get(kind) or f"{kind.__module__}:{kind.__qualname__}"
    return {TAG: tag, "value": encode(found[0](value))}


def decode(stored: Any) -> Any:
    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    if TAG not in stored:
        return {key: decode(item) for key, item in stored.items()}
    module, _, name = stored[TAG].partition(":")
    kind = BUILT_IN[module] if not name else reduce(getattr, name.split("."), loaded(module))
    if not (found := codec(kind)):
        raise TypeError(stored[TAG])
    return found[1](decode(stored["value"]))


def loaded(name: str) -> Any:
    """pytest names a test module by its import mode, so the last part of the name will do."""
    last = name.rpartition(".")[2]
    similar = (module for key, module in list(sys.modules.items()) if key.split(".")[-1] == last)
    return sys.modules.get(name) or next(similar, None)
