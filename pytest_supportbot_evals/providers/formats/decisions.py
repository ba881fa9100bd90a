"""Typed decisions, on OpenRouter, TypeSafe and local servers."""

from __future__ import annotations

from ..fields import Json, count, section
from ..reply import Reply, Tokens
from ..wire_format import WireFormat


class Decisions(WireFormat):
    name = "decisions"
    path = "/systemone|/alpha/decisions"

    def reply(self, body: Json) -> Reply:
        if not isinstance(body["answers"], dict):
            raise TypeError
        usage = section(body, "usage")
        return Reply(usage=Tokens(count(usage, "input_tokens"), count(usage, "output_tokens")))
