"""Ollama's own API. A stream is one JSON object a line."""

from __future__ import annotations

from typing import Any

from ..fields import Json, count, listed, section
from ..prompt import Message, Prompt
from ..reply import Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class Ollama(WireFormat):
    name = "ollama"
    path = "/api/(?:chat|generate)"
    shares_path = True
    turn_keys = ("messages", "prompt")

    def prompt(self, body: Json) -> Prompt:
        if "images" in body and "messages" not in body:
            body = dict(body)
            body["prompt"] = {"content": body.get("prompt"), "images": body.pop("images")}
        return super().prompt(body)

    def messages(self, turn: Any) -> list[Message]:
        if isinstance(turn, dict) and turn.get("images"):
            images = [{"type": "image"}] * len(listed(turn["images"]))
            turn = turn | {"content": [turn.get("content"), *images]}
        return super().messages(turn)

    def reply(self, body: Json) -> Reply:
        done, message = body["done"], section(body, "message")
        # A count is left out when it is zero, as for a prompt that was wholly cached.
        counts = [count(body, key) or 0 for key in ("prompt_eval_count", "eval_count")]
        return Reply(
            text=message.get("content") or body.get("response") or "",
            tool_calls=calls_among(message.get("tool_calls") or ()),
            usage=Tokens(*counts) if done else Tokens(),
            finish_reason=(body.get("done_reason") or "stop") if done else None,
        )

    def join(self, events: list[Json]) -> Json:
        messages = [section(event, "message") for event in events]
        text = [
            m.get("content") or e.get("response") or ""
            for m, e in zip(messages, events, strict=True)
        ]
        calls = [call for message in messages for call in message.get("tool_calls") or ()]
        return events[-1] | {"message": {"content": "".join(text), "tool_calls": calls}}
