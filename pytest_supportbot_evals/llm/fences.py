"""Putting text into a prompt as data."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ..files import digest
from ..plain import plain


def fenced(sections: Mapping[str, Any]) -> str:
    """Tags change only when the content could close them, and by the content, so they replay."""
    texts = {
        tag: value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)
        for tag, value in sections.items()
    }
    everything = "".join(texts.values())
    collides = any(f"</{tag}" in everything.lower() for tag in texts)
    suffix = f"-{digest(everything)}" if collides else ""
    return "\n".join(f"<{tag}{suffix}>\n{text}\n</{tag}{suffix}>" for tag, text in texts.items())
