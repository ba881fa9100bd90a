"""Any Python value as plain JSON data."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any

MAX_DEPTH = 100
MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def plain(value: Any, depth: int = 0) -> Any:
    """Models and dataclasses become dicts; what JSON has no form for becomes text."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Enum):
        return plain(value.value, depth)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return int(value)
    if depth > MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, Set):
        return sorted((plain(item, depth + 1) for item in value), key=repr)
    if not isinstance(value, type):
        if hasattr(type(value), "model_dump"):
            return plain(value.model_dump(), depth + 1)
        if hasattr(type(value), "tolist"):  # NumPy, whose text form leaves items out
            return plain(value.tolist(), depth + 1)
        if dataclasses.is_dataclass(value):
            fields = dataclasses.fields(value)
            return {field.name: plain(getattr(value, field.name), depth + 1) for field in fields}
    return value[:] if isinstance(value, str) else MEMORY_ADDRESS.sub("", str(value))
