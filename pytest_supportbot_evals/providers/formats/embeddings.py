"""Every provider's embeddings, which have tokens and a cost but no text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..fields import Json, count, listed, section
from ..prompt import Message, text_of
from ..reply import Reply, Tokens
from ..wire_format import WireFormat


class Embeddings(WireFormat):
    name = "embeddings"
    path = (
        "(?:/deployments/([^/]+))?/embeddings|/embed"
        "|/models/([^/:]+):(?:embedContent|batchEmbedContents)"
        "|/models/([^/:]*embed[^/:]*):predict"
        "|/model/(.*embed.*)/invoke"
    )
    usage_flavors = ("embeddings",)
    turn_keys = ("input", "texts", "prompt", "inputText", "content", "requests", "instances")

    def messages(self, turn: Any) -> list[Message]:
        if not isinstance(turn, str | dict):
            return []  # token ids
        content = turn.get("content", turn) if isinstance(turn, dict) else turn
        return [{"role": "user", "content": text_of(content)}]

    def reply(self, body: Json) -> Reply:
        usage = section(body, "usage")
        on_vertex = [
            count(section(section(prediction, "embeddings"), "statistics"), "token_count")
            for prediction in listed(body.get("predictions"))
        ]
        counts = (
            count(usage, "prompt_tokens", "input_tokens"),  # OpenAI and Mistral
            count(usage, "total_tokens"),  # Voyage
            count(section(body, "usageMetadata"), "promptTokenCount"),  # Gemini
            count(section(section(body, "meta"), "billed_units"), "input_tokens"),  # Cohere
            count(body, "prompt_eval_count", "inputTextTokenCount"),  # Ollama, and Titan
            sum(filter(None, on_vertex)) or None,
        )
        return Reply(usage=Tokens(next((n for n in counts if n is not None), None), 0))

    def read_response(self, body: Any, lines: Sequence[str], *, closed_early: bool) -> Reply:
        if isinstance(body, list):  # bare vectors, from Hugging Face's server
            return Reply()
        return super().read_response(body, lines, closed_early=closed_early)
