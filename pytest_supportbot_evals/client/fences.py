"""Putting text into a prompt as data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..core.files import digest
from ..core.plain import as_text


def fenced(sections: Mapping[str, Any]) -> str:
    """Tags change only when the content could close them, and by the content, so they replay."""
    texts = {tag: as_text(value) for tag, value in sections.items()}
    everything = "".join(texts.values())
    collides = any(f"</{tag}" in everything.lower() for tag in texts)
    suffix = f"-{digest(everything)}" if collides else ""
    return "\n".join(f"<{tag}{suffix}>\n{text}\n</{tag}{suffix}>" for tag, text in texts.items())
