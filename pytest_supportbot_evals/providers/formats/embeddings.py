"""Embeddings, which have tokens and a cost but no text."""

from __future__ import annotations

from ..fields import Json, count, section
from ..reply import Reply, Tokens
from ..wire_format import WireFormat


class Embeddings(WireFormat):
    name = "embeddings"
    path = "/embeddings"

    def reply(self, body: Json) -> Reply:
        usage = section(body, "usage")
        return Reply(usage=Tokens(count(usage, "prompt_tokens", "input_tokens"), 0))
