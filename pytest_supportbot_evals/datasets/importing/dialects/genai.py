"""The `gen_ai` attributes and events of OpenTelemetry, and the frameworks' additions to them."""

from __future__ import annotations

import re
from typing import Any

from ...messages import objects
from ...paths import decoded, lookup
from ..steps import ASIDE, MODEL, RETRIEVAL, TOOL, Step, kind_of, text_of
from .attributes import attribute, numbered

Attributes = dict[str, Any]

KIND = (
    "gen_ai.operation.name",
    "llm.request.type",
    "traceloop.span.kind",
    "langfuse.observation.type",
)
TOOL_NAME = ("gen_ai.tool.name", "ai.toolCall.name", "traceloop.entity.name")
ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments"),
    *("ai.toolCall.args", "traceloop.entity.input", "langfuse.observation.input"),
)
INPUT = (
    *("gen_ai.input.messages", "gen_ai.retrieval.query.text", "gen_ai.prompt"),
    *("gcp.vertex.agent.llm_request", "traceloop.entity.input", "ai.prompt.messages", "ai.prompt"),
    *("langfuse.observation.input", "langfuse.trace.input"),
)
OUTPUT = (
    *("gen_ai.output.messages", "gen_ai.retrieval.documents", "gen_ai.completion", "final_result"),
    *("gcp.vertex.agent.llm_response", "traceloop.entity.output", "ai.response.text"),
    *("langfuse.observation.output", "langfuse.trace.output"),
)
MESSAGE_EVENT = re.compile(r"gen_ai\.(\w+)\.message")
ADK_SUMMARY = "(merged tools)"  # a span of Google's ADK that repeats its parallel calls


def described(step: Step, attributes: Attributes, events: list[Attributes]) -> Step:
    events = events + objects(decoded(attributes.get("events")))  # as Pydantic AI kept them
    for event in events:
        attributes = {**event, **attributes}
    asked, replied = _from_events(events)
    kind = kind_of(attribute(attributes, *KIND) or str(step.name).partition(" ")[0].strip())
    if kind == TOOL or (kind is None and attribute(attributes, *TOOL_NAME[:2])):
        name = attribute(attributes, *TOOL_NAME) or str(step.name).removeprefix("execute_tool ")
        return step._replace(
            kind=ASIDE if name == ADK_SUMMARY else TOOL,
            name=str(name),
            input=_arguments(attribute(attributes, *ARGUMENTS) or lookup(asked, "-1.content")),
            call_id=text_of(attribute(attributes, "gen_ai.tool.call.id", "ai.toolCall.id")),
        )
    if kind is None and attribute(attributes, "gen_ai.request.model"):
        kind = None if attribute(attributes, "gen_ai.operation.name") else MODEL
    taken = _older(attributes, "gen_ai.prompt") or attribute(attributes, *INPUT) or asked
    returned = _older(attributes, "gen_ai.completion") or attribute(attributes, *OUTPUT) or replied
    if attribute(attributes, "gen_ai.retrieval.documents"):
        kind = RETRIEVAL
    return step._replace(kind=kind, input=taken, output=returned)


def _older(attributes: Attributes, name: str) -> list[Attributes]:
    """Messages as `gen_ai.prompt.N.*` and `gen_ai.completion.N.*`."""
    return [
        {
            "role": None,
            "content": message.get("user"),  # the prompt of a text completion
            **message,
            "tool_calls": [
                {key.removeprefix("function."): value for key, value in call.items()}
                for call in numbered(message, "tool_calls")
            ],
        }
        for message in numbered(attributes, name)
    ]


def _from_events(events: list[Attributes]) -> tuple[Any, Any]:
    asked, replied = [], []
    for event in events:
        name = str(event.get("event.name"))
        body = decoded(event.get("gen_ai.event.content", event))
        if speaker := MESSAGE_EVENT.fullmatch(name):
            asked.append({"role": speaker[1], **body})
        elif name == "gen_ai.choice":
            message = decoded(body.get("message", body))
            is_whole = isinstance(message, dict) and message.keys() & {"content", "tool_calls"}
            content = message if is_whole else {"content": body.get("message")}
            replied.append({"role": "assistant", **content})
        elif isinstance(lookup(event, "input.messages"), list):  # AWS's OpenTelemetry distribution
            taken, returned = (lookup(event, f"{side}.messages") for side in ("input", "output"))
            return _opened(taken), _opened(returned)
    return asked, replied


def _opened(messages: Any) -> Any:
    """AWS wraps a step's whole input or output, as JSON, in one message."""
    content = decoded(lookup(messages, "-1.content"))
    return content if isinstance(content, dict) else messages


def _arguments(value: Any) -> Any:
    """Traceloop records a tool's arguments inside those of the function that it wraps."""
    value = decoded(value)
    if isinstance(value, dict) and "input_str" in value:
        return value.get("inputs") or value["input_str"]
    if isinstance(value, dict) and value.keys() == {"args", "kwargs"} and not value["args"]:
        return value["kwargs"]
    return value
