"""One module for each wire format. To add a format, write its module and list it here."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from ..wire_format import WireFormat
from .anthropic import Anthropic
from .decisions import Decisions
from .embeddings import Embeddings
from .gemini import Gemini
from .openai_chat import OpenAIChat
from .openai_responses import OpenAIResponses
from .unknown import Unknown

# The two that our own client speaks.
CHAT, DECISIONS = OpenAIChat(), Decisions()
FORMATS = (Gemini(), CHAT, OpenAIResponses(), Anthropic(), Embeddings(), DECISIONS)
UNKNOWN = Unknown()


def recognise(path: str, body: Any) -> tuple[WireFormat, str] | None:
    """The format and model of a request, if it is one to a model."""
    wire_format, model = at_path(path)
    if model is None and isinstance(body, dict) and isinstance(body.get("model"), str):
        prompted = wire_format is not UNKNOWN or body.keys() & {"messages", "prompt", "input"}
        model = body["model"] if prompted else None
    return None if model is None else (wire_format, model)


@lru_cache(maxsize=256)
def at_path(path: str) -> tuple[WireFormat, str | None]:
    for wire_format in FORMATS:
        if match := re.search(f"(?:{wire_format.path})$", path):
            return wire_format, next(filter(None, match.groups()), None)
    return UNKNOWN, None
