"""A model's reply, whichever provider's format it came in."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from .fields import section


class NoAnswer(Exception):
    """A body with status 200 that holds an error, or nothing that can be read."""

    def __init__(self, message: str, error: Any = None) -> None:
        super().__init__(message)
        self.error = error


@dataclass
class ToolCall:
    id: str | None
    name: str
    arguments: dict[str, Any] | None  # None when the model did not write a JSON object
    raw_arguments: str  # empty when there were none

    @classmethod
    def read(cls, call_id: str | None, name: str, arguments: Any) -> ToolCall:
        raw = "" if arguments is None else arguments
        raw = raw if isinstance(raw, str) else json.dumps(raw or {})
        try:
            parsed = json.loads(raw.strip() or "{}")
        except (ValueError, RecursionError):
            parsed = None
        return cls(call_id, name, parsed if isinstance(parsed, dict) else None, raw)

    def plain(self) -> dict[str, Any]:
        broken = self.arguments is None
        return {"name": self.name, "arguments": self.raw_arguments if broken else self.arguments}


@dataclass
class Tokens:
    """Input includes what was cached, and output includes reasoning."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None


@dataclass
class Reply:
    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    parsed: Any = None
    usage: Tokens = field(default_factory=Tokens)
    cost: float | None = None
    latency: float = 0.0
    model: str | None = None  # as the server named it
    finish_reason: str | None = None
    refused: bool = False
    body: dict[str, Any] = field(default_factory=dict, repr=False)
    usage_flavors: tuple[str, ...] = field(default=(), repr=False)  # see `WireFormat`
    unreadable: str | None = field(default=None, repr=False)  # why its tool calls are unknown

    @property
    def message(self) -> dict[str, Any]:
        """The assistant's turn, to append to the messages in an agent loop."""
        sent = self.body["choices"][0]["message"]
        turn: dict[str, Any] = {"role": "assistant", "content": self.text}
        if self.tool_calls and sent.get("tool_calls"):
            turn["tool_calls"] = list(map(handed_back, self.tool_calls, sent["tool_calls"]))
        if sent.get("reasoning_details"):
            turn["reasoning_details"] = sent["reasoning_details"]
        return turn


def handed_back(call: ToolCall, original: dict[str, Any]) -> dict[str, Any]:
    """With the provider's own fields, such as Gemini's thought signature."""
    given = section(original, "function").get("arguments")
    arguments = given if isinstance(given, str) else call.raw_arguments or "{}"
    kept = {key: value for key, value in original.items() if key != "index"}
    return kept | {"type": "function", "function": {"name": call.name, "arguments": arguments}}
