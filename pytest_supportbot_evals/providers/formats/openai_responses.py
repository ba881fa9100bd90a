"""OpenAI's Responses API."""

from __future__ import annotations

from typing import Any

from ..fields import Json, count, section
from ..prompt import Message, tool_result
from ..reply import Reply, Tokens
from ..tool_calls import calls_inside
from ..wire_format import UNNAMED, WireFormat

ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(WireFormat):
    name = "responses"
    path = "/responses(?:/compact)?"
    usage_flavors = ("responses",)
    system_keys = ("instructions",)
    turn_keys = ("input",)

    def model(self, in_path: str | None, body: Json) -> str | None:
        """A stored prompt names the model itself."""
        stored = str(section(body, "prompt").get("id")).startswith("pmpt_")
        return UNNAMED if stored and "model" not in body else super().model(in_path, body)

    def messages(self, turn: Any) -> list[Message]:
        thinking = isinstance(turn, dict) and turn.get("type") == "reasoning"
        return [] if thinking else super().messages(turn)

    def result_in(self, item: Json) -> Message | None:
        if not str(item.get("type")).endswith("_call_output"):
            return None
        output = item.get("output")
        return tool_result([output] if isinstance(output, dict) else output)

    def reply(self, body: Json) -> Reply:
        output, usage = body["output"], section(body, "usage")
        details = section(usage, "input_tokens_details")
        parts = [part for item in output if item["type"] == "message" for part in item["content"]]
        asked = [item for item in output if item["type"].endswith("_call")]
        return Reply(
            text="".join(part["text"] for part in parts if part["type"] == "output_text"),
            tool_calls=[call for item in asked for call in calls_inside(item)],
            usage=Tokens(
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                count(details, "cached_tokens"),
                count(details, "cache_write_tokens"),
            ),
            finish_reason=body.get("status"),
            unreadable=in_background(body),
        )

    def join(self, events: list[Json]) -> Json:
        items = [e["item"] for e in events if e.get("type") == "response.output_item.done"]
        closing = [event["response"] for event in events if event.get("type") in ENDINGS]
        body: Json = closing[-1] if closing else {}
        return body | {"output": body.get("output") or items}


def in_background(body: Json) -> str | None:
    waiting = body.get("status") in ("queued", "in_progress")
    return "the model answers it in the background" if waiting else None
