"""Anthropic's Messages API, also on Bedrock and Vertex."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..fields import Json, count, present, section
from ..prompt import Message, tool_result
from ..reply import Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class Anthropic(WireFormat):
    name = "anthropic"
    path = "/messages"
    usage_flavors = ("anthropic", "default")

    def result_in(self, item: Json) -> Message | None:
        return tool_result(item.get("content", "")) if item.get("type") == "tool_result" else None

    def reply(self, body: Json) -> Reply:
        blocks, usage = body["content"], section(body, "usage")
        cache = ("cache_read_input_tokens", "cache_creation_input_tokens")
        return Reply(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            tool_calls=calls_among(block for block in blocks if block["type"].endswith("tool_use")),
            usage=Tokens(
                count(usage, "input_tokens", *cache),
                count(usage, "output_tokens"),
                *(count(usage, key) for key in cache),
            ),
            finish_reason=body.get("stop_reason"),
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        blocks: dict[Any, Json] = {}
        pieces: defaultdict[Any, list[str]] = defaultdict(list)
        for event in events:
            delta = section(event, "delta")
            match event.get("type"):
                case "message_start":
                    body = dict(event["message"])
                    blocks = dict(enumerate(body.get("content") or ()))
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta":
                    piece = delta.get("text") or delta.get("partial_json") or ""
                    pieces[event["index"]].append(piece)
                case "message_delta":
                    usage = section(event, "usage")
                    body["usage"] = section(body, "usage") | present(usage, *usage)
                    body |= present(delta, "stop_reason")
        for index, block in blocks.items():
            if joined := "".join(pieces[index]):
                block["text" if block["type"] == "text" else "input"] = joined
        return body | {"content": list(blocks.values())}


class AnthropicOnCloud(Anthropic):
    """Other makers' models are served at these paths too, each in a format of its own."""

    path = "/model/(.+)/invoke(?:-with-response-stream)?|/models/([^/:]+):(?:r|streamR)awPredict"

    def model(self, in_path: str | None, body: Json) -> str | None:
        return in_path if "anthropic_version" in body and "messages" in body else None
