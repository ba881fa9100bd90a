"""Telling quickly whether two pieces of JSON data are the very same."""

from __future__ import annotations

import json
import marshal
from typing import Any


def exact_form(value: Any) -> bytes:
    """Unlike `==`, it tells 0 from False and one order of keys from another. Never stored."""
    try:
        return marshal.dumps(value, 2)  # later versions depend on which objects are shared
    except ValueError:  # such as a subclass of str
        return json.dumps(value).encode()
