"""Gemini's Interactions API."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..fields import Json, count, listed, present, section
from ..prompt import Message, tool_result
from ..reply import NoAnswer, Reply, Tokens
from ..tool_calls import calls_inside
from ..wire_format import WireFormat
from .openai_chat import joined_text
from .openai_responses import in_background

ROLE_OF_STEP = {"user_input": "user", "model_output": "assistant", "system_input": "system"}


class GeminiInteractions(WireFormat):
    name = "interactions"
    path = r"/v\d\w*/(?:projects/.+/)?interactions"
    shares_path = True
    system_keys = ("system_instruction",)
    turn_keys = ("input",)

    def model(self, in_path: str | None, body: Json) -> str | None:
        agent = body.get("agent") if "input" in body else None
        return super().model(agent if isinstance(agent, str) else None, body)

    def messages(self, turn: Any) -> list[Message]:
        kind = str(turn.get("type", "")) if isinstance(turn, dict) else ""
        if kind in ROLE_OF_STEP:
            turn = turn | {"role": ROLE_OF_STEP[kind]}
        elif kind and not kind.endswith(("_call", "_result")):  # a bare part of a message
            turn = {"role": "assistant" if kind == "thought" else "user", "content": [turn]}
        return super().messages(turn)

    def result_in(self, item: Json) -> Message | None:
        is_result = str(item.get("type")).endswith("_result")
        return tool_result(item.get("result"), item.get("name")) if is_result else None

    def reply(self, body: Json) -> Reply:
        if body["status"] == "failed":
            raise NoAnswer("the reply ended in an error", body.get("errors") or "failed")
        steps, usage = body["steps"] if "steps" in body else body["outputs"], section(body, "usage")
        # Before there were steps, a reply listed the parts of its message as `outputs`.
        said = [s.get("content") if s["type"] == "model_output" else [s] for s in steps]
        asked = [step for step in steps if step["type"].endswith("_call")]
        return Reply(
            text="".join(map(joined_text, said)),
            tool_calls=[call for step in asked for call in calls_inside(step)],
            usage=Tokens(
                count(usage, "total_input_tokens", "total_tool_use_tokens"),
                count(usage, "total_output_tokens", "total_thought_tokens"),
                count(usage, "total_cached_tokens"),
            ),
            finish_reason=body["status"],
            unreadable=in_background(body),
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {"status": None}
        steps: dict[Any, Json] = {}
        arguments: defaultdict[Any, list[str]] = defaultdict(list)
        for event in events:
            match event["event_type"]:
                case "step.start":
                    steps[event["index"]] = event["step"] | {
                        "content": listed(event["step"].get("content"))
                    }
                case "step.delta" if event["delta"]["type"] == "arguments_delta":
                    arguments[event["index"]].append(event["delta"].get("arguments") or "")
                case "step.delta":
                    steps[event["index"]]["content"].append(event["delta"])
                    steps[event["index"]] |= present(event["delta"], "name", "arguments")
                case "interaction.created":
                    body |= present(event["interaction"], "model")
                case "interaction.completed":
                    body |= event["interaction"]
                case str(kind) if kind.startswith("content."):
                    raise LookupError  # the stream of the API's preview
        for index, pieces in arguments.items():
            steps[index]["arguments"] = "".join(pieces)
        return body | {"steps": list(steps.values()) or body.get("steps") or []}
