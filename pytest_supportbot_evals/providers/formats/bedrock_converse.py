"""Amazon Bedrock's Converse and ConverseStream."""

from __future__ import annotations

from typing import Any

from ..fields import Json, count, section
from ..prompt import Message, tool_result
from ..reply import Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class BedrockConverse(WireFormat):
    name = "converse"
    path = "/model/(.+)/converse(?:-stream)?"
    usage_flavors = ("default",)
    tool_keys = ("toolConfig",)

    def result_in(self, item: Json) -> Message | None:
        result = section(item, "toolResult")
        return tool_result(result.get("content")) if result else None

    def reply(self, body: Json) -> Reply:
        blocks, usage = body["output"]["message"]["content"], section(body, "usage")
        cache = ("cacheReadInputTokens", "cacheWriteInputTokens")
        return Reply(
            text="".join(block.get("text", "") for block in blocks),
            tool_calls=calls_among(block for block in blocks if "toolUse" in block),
            usage=Tokens(
                count(usage, "inputTokens", *cache),
                count(usage, "outputTokens"),
                *(count(usage, key) for key in cache),
            ),
            finish_reason=body.get("stopReason"),
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        text: list[str] = []
        calls: dict[Any, Json] = {}
        for event in events:
            body |= section(event, "messageStop") | section(event, "metadata")
            start, more = section(event, "contentBlockStart"), section(event, "contentBlockDelta")
            if call := section(section(start, "start"), "toolUse"):
                calls[start.get("contentBlockIndex")] = call | {"input": []}
            text.append(section(more, "delta").get("text", ""))
            if piece := section(section(more, "delta"), "toolUse"):
                calls[more.get("contentBlockIndex")]["input"].append(piece["input"])
        used = [{"toolUse": call | {"input": "".join(call["input"])}} for call in calls.values()]
        return body | {"output": {"message": {"content": [{"text": "".join(text)}, *used]}}}
