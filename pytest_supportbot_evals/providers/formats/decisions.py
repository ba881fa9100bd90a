"""Typed decisions, on OpenRouter, TypeSafe and local servers."""

from __future__ import annotations

from typing import Any

from ...core.plain import as_text
from ..fields import Json, count, section
from ..prompt import Message
from ..reply import Reply, Tokens
from ..wire_format import WireFormat


class Decisions(WireFormat):
    name = "decisions"
    path = "/systemone|/alpha/decisions"
    turn_keys = ("state",)

    def messages(self, turn: Any) -> list[Message]:
        return [{"role": "user", "content": as_text(turn)}]

    def reply(self, body: Json) -> Reply:
        if not isinstance(body["answers"], dict):
            raise TypeError
        usage = section(body, "usage")
        return Reply(usage=Tokens(count(usage, "input_tokens"), count(usage, "output_tokens")))
