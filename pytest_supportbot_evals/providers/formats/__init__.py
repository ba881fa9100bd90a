"""One module for each wire format. To add a format, write its module and list it here."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from ..prompt import Prompt
from ..wire_format import WireFormat
from .anthropic import Anthropic, AnthropicOnCloud
from .bedrock_converse import BedrockConverse
from .cohere import Cohere, CohereV1
from .decisions import Decisions
from .embeddings import Embeddings
from .gemini import Gemini
from .gemini_interactions import GeminiInteractions
from .ollama import Ollama
from .openai_chat import OpenAIChat
from .openai_completions import OpenAICompletions
from .openai_responses import OpenAIResponses
from .other_tasks import OtherTask, TokenCount, Upload
from .unknown import Unknown

# The two that our own client speaks.
CHAT, DECISIONS = OpenAIChat(), Decisions()
# Where several have the same path, the first that accepts the request has it.
FORMATS = (
    TokenCount(),
    Embeddings(),
    OtherTask(),
    Upload(),
    CHAT,
    OpenAICompletions(),
    OpenAIResponses(),
    Anthropic(),
    AnthropicOnCloud(),
    BedrockConverse(),
    Gemini(),
    GeminiInteractions(),
    Ollama(),
    Cohere(),
    CohereV1(),
    DECISIONS,
    Unknown(),
)


def recognise(path: str, body: Any) -> tuple[WireFormat, str] | None:
    """The format and model of a request, if it is one to a model."""
    for wire_format, in_path in formats_at(path):
        if (
            model := wire_format.model(in_path, body if isinstance(body, dict) else {})
        ) is not None:
            return wire_format, model
    return None


def prompt_of(body: Any, path: str | None = None) -> Prompt | None:
    """What a request asks of a model. One with no path is our own client's."""
    if not isinstance(body, dict):
        return None
    if path is None:
        return (CHAT if "messages" in body else DECISIONS).prompt(body)
    return found[0].prompt(body) if (found := recognise(path, body)) else None


@lru_cache(maxsize=256)
def formats_at(path: str) -> list[tuple[WireFormat, str | None]]:
    """The formats that use this path, each with the model that the path names."""
    return [
        (wire_format, next(filter(None, match.groups()), None))
        for wire_format in FORMATS
        if (match := re.search(f"(?:{wire_format.path})$", path))
    ]
