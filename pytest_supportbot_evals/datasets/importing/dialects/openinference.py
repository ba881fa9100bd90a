"""The attributes of OpenInference, which Arize Phoenix and its instrumentors write."""

from __future__ import annotations

from typing import Any

from ..steps import TOOL, Step, kind_of, text_of
from .attributes import attribute, numbered


def described(attributes: dict[str, Any], span_kind: Any) -> Step:
    kind = kind_of(attribute(attributes, "openinference.span.kind") or span_kind)
    documents = [
        attribute(document, "document.content")
        for document in numbered(attributes, "retrieval.documents")
    ]
    asked = _messages(attributes, "llm.input_messages")
    replied = _messages(attributes, "llm.output_messages")
    return Step(
        kind=kind,
        name=text_of(attribute(attributes, "tool.name")) if kind == TOOL else None,
        input=asked or attribute(attributes, "input.value"),
        output=replied or documents or attribute(attributes, "output.value"),
        call_id=text_of(attribute(attributes, "tool.id", "tool_call.id")),
    )


def _messages(attributes: dict[str, Any], name: str) -> list[dict[str, Any]]:
    return [
        {
            "role": attribute(message, "message.role"),
            "content": attribute(message, "message.content") or _parts(message),
            "tool_calls": [
                {
                    "id": attribute(call, "tool_call.id"),
                    "name": attribute(call, "tool_call.function.name"),
                    "arguments": attribute(call, "tool_call.function.arguments"),
                }
                for call in numbered(message, "message.tool_calls")
            ],
        }
        if not attribute(message, "message.tool_call_id")
        else {"role": "tool"}
        for message in numbered(attributes, name)
    ]


def _parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {key: attribute(part, f"message_content.{key}") for key in ("type", "text")}
        for part in numbered(message, "message.contents")
    ]
