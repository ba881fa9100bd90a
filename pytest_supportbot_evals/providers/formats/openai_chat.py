"""OpenAI's Chat Completions, which most other servers speak too."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..fields import Json, count, present, section
from ..reply import NoAnswer, Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class OpenAIChat(WireFormat):
    name = "chat"
    path = "/chat/completions"

    def reply(self, body: Json) -> Reply:
        first = body["choices"][0]
        if first.get("error") or first.get("finish_reason") == "error":
            raise NoAnswer("the reply ended in an error", first.get("error"))
        message, usage = first["message"], section(body, "usage")
        content = message.get("content") or message.get("refusal") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        return Reply(
            text=content,
            tool_calls=calls_among(message.get("tool_calls") or ()),
            usage=Tokens(
                count(usage, "prompt_tokens"),
                count(usage, "completion_tokens"),
                count(section(usage, "prompt_tokens_details"), "cached_tokens"),
            ),
            finish_reason=first.get("finish_reason"),
            refused=bool(message.get("refusal")) or first.get("finish_reason") == "content_filter",
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        first: Json = {}
        text: list[str] = []
        calls: defaultdict[Any, Json] = defaultdict(lambda: {"arguments": []})
        for event in events:
            body |= present(event, "model", "usage")
            for choice in event.get("choices") or ():
                if choice.get("index"):
                    continue
                first |= present(choice, "finish_reason", "error")
                delta = section(choice, "delta")
                text.append(delta.get("content") or "")
                for piece in delta.get("tool_calls") or ():
                    function, call = section(piece, "function"), calls[piece.get("index")]
                    call |= present(piece, "id") | present(function, "name")
                    call["arguments"].append(function.get("arguments") or "")
        tool_calls = [call | {"arguments": "".join(call["arguments"])} for call in calls.values()]
        first["message"] = {"content": "".join(text), "tool_calls": tool_calls}
        return body | {"choices": [first]}
