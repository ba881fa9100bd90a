"""JSON for a reviewer: what is short stays on one line."""

from __future__ import annotations

import json
from typing import Any

WIDTH = 100
SHORT_ITEM = 24

flat = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def laid_out(value: Any, depth: int = 0) -> str:
    if not isinstance(value, dict | list) or not value:
        return flat(value)
    if depth > 2:  # the file, its calls and each call are always opened up
        line = flat(value)
        if len(line) <= WIDTH or (len(line) < SHORT_ITEM * len(value) and isinstance(value, list)):
            return line
    indent = " " * depth
    if isinstance(value, list):
        items = [laid_out(item, depth + 1) for item in value]
        return f"[\n {indent}" + f",\n {indent}".join(items) + f"\n{indent}]"
    items = [f"{flat(name)}: {laid_out(item, depth + 1)}" for name, item in value.items()]
    return f"{{\n {indent}" + f",\n {indent}".join(items) + f"\n{indent}}}"
