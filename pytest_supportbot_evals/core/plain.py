"""Any Python value as plain JSON data."""

from __future__ import annotations

import dataclasses
import json
import math
import re
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any

MAX_DEPTH = 100
AS_THEY_ARE = {str, int, bool, type(None)}
MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def plain(value: Any, outer: tuple[int, ...] = ()) -> Any:
    """Models and dataclasses become dicts; what JSON has no form for becomes text."""
    if (kind := type(value)) in AS_THEY_ARE:
        return value
    if kind is not dict and kind is not list:  # which are common, and spared these checks
        if isinstance(value, Enum):
            return plain(value.value, outer)
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else str(value)
        if isinstance(value, int):
            return int(value)
    if id(value) in outer or len(outer) > MAX_DEPTH + 10:  # with room for a message around it
        return "[nested too deeply]"
    inner = (*outer, id(value))
    if kind is list or isinstance(value, list | tuple):
        return [plain(item, inner) for item in value]
    if kind is dict or isinstance(value, Mapping):
        return {str(plain(key)): plain(item, inner) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted((plain(item, inner) for item in value), key=repr)
    try:
        if (contents := opened(value)) is not value:
            return plain(contents, inner)
        return str.__str__(value) if isinstance(value, str) else MEMORY_ADDRESS.sub("", str(value))
    except Exception:  # the application's own methods, which must not end the run
        return f"<{type(value).__name__}>"


def opened(value: Any) -> Any:
    """What a pydantic model, a NumPy value or a dataclass holds. Anything else stays as it is."""
    if hasattr(type(value), "model_dump"):
        return value.model_dump()
    if hasattr(type(value), "tolist"):  # NumPy, whose text form leaves items out
        return value.tolist()
    return fields_of(value) if dataclasses.is_dataclass(type(value)) else value


def fields_of(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)
