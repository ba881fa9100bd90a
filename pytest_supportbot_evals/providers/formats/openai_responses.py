"""OpenAI's Responses API."""

from __future__ import annotations

from ..fields import Json, count, section
from ..reply import Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class OpenAIResponses(WireFormat):
    name = "responses"
    path = "/responses"

    def reply(self, body: Json) -> Reply:
        output, usage = body["output"], section(body, "usage")
        parts = [part for item in output if item["type"] == "message" for part in item["content"]]
        return Reply(
            text="".join(part["text"] for part in parts if part["type"] == "output_text"),
            tool_calls=calls_among(item for item in output if item["type"] == "function_call"),
            usage=Tokens(
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                count(section(usage, "input_tokens_details"), "cached_tokens"),
            ),
            finish_reason=body.get("status"),
        )

    def join(self, events: list[Json]) -> Json:
        endings = ("response.completed", "response.incomplete", "response.failed")
        closing = [event["response"] for event in events if event.get("type") in endings]
        return dict(closing[-1]) if closing else {"output": []}
