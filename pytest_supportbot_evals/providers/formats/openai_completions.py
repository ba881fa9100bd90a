"""OpenAI's older Completions: a prompt in and text out, with no tools."""

from __future__ import annotations

from ..fields import Json, present, section
from ..reply import Reply
from ..wire_format import WireFormat
from .openai_chat import chat_tokens


class OpenAICompletions(WireFormat):
    name = "completions"
    path = "/completions"
    shares_path = True
    usage_flavors = ("chat", "default")
    turn_keys = ("prompt",)

    def reply(self, body: Json) -> Reply:
        first = body["choices"][0]
        usage = chat_tokens(section(body, "usage"))
        return Reply(text=first["text"], usage=usage, finish_reason=first.get("finish_reason"))

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        pieces = []
        for event in events:
            body |= present(event, "model", "usage")
            pieces += [choice for choice in event["choices"] if not choice.get("index")]
        text = "".join(piece["text"] for piece in pieces)
        return body | {"choices": [pieces[-1] | {"text": text}]}
