"""Chat messages in the shapes that logs keep them: providers', LangChain's and OpenTelemetry's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..core.plain import as_text
from .literals import read_literal
from .paths import decoded

USER, ASSISTANT, OTHER = "user", "assistant", "other"
ROLES = {
    **dict.fromkeys(("user", "human", "customer"), USER),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "chatbot", "gpt"), ASSISTANT),
    **dict.fromkeys(("system", "developer", "tool", "function"), OTHER),
}
ROLE_KEYS = ("role", "type", "sender", "source", "from")
ROLE_NAME = re.compile(r"(?:messagerole\.)?(\w+?)(?:message(?:chunk)?)?")
CONTENT_KEYS = ("content", "parts", "blocks", "text", "value", "refusal")
TEXT_TYPES = (None, "text", "input_text", "output_text", "refusal")
CALL_TYPES = ("tool_call", "tool-call", "tool_use", "function_call", "server_tool_use")
CALL_WRAPPERS = ("function", "function_call", "functionCall", "toolUse")
RESULT_TYPES = ("tool_result", "tool-result", "tool_call_response")
RESULT_WRAPPERS = ("function_response", "functionResponse", "toolResult")
ALTERNATIVES = ("choices", "candidates", "generations")


class Call(NamedTuple):
    name: str
    arguments: Any = None
    id: str | None = None

    def plain(self) -> dict[str, Any]:
        """As `trajectory` takes it. A tool that was given bare text has it as `input`."""
        arguments = structured(self.arguments)
        if arguments in (None, ""):
            return {"name": self.name}
        named = arguments if isinstance(arguments, dict) else {"input": arguments}
        return {"name": self.name, "arguments": named}


class Message(NamedTuple):
    role: str
    text: str
    calls: tuple[Call, ...] = ()


def first(mapping: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := mapping.get(key)) is not None and value != "":
            return value
    return None


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def structured(value: Any) -> Any:
    """The dict or list that a text holds, as JSON or as Python prints it."""
    value = decoded(value)
    if isinstance(value, str) and value.startswith(("{'", "[{'")):
        with suppress(ValueError):
            return read_literal(value)
    return value


def read_messages(value: Any, role: str) -> Iterator[Message]:
    """Nothing, unless the value is a message or a list of them. `role` is for those with none."""
    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[0], str) and value[0] in ROLES:
            value = [{"role": value[0], "content": value[1]}]
        for item in value:
            yield from read_messages(decoded(item), role)
    elif not isinstance(value, dict):
        return
    elif "lc" in value and isinstance(value.get("kwargs"), dict) and value.get("id"):
        yield from read_messages({"type": value["id"][-1], **value["kwargs"]}, role)
    elif (own := _role(value)) and isinstance(value.get("data"), dict):
        yield _message(value["data"], own)
    elif own or isinstance(value.get("parts"), list) or "role" in value:
        yield _message(value, own or role)
    elif isinstance(value.get("message"), dict):
        yield from read_messages(value["message"], role)
    elif isinstance(alternatives := first(value, *ALTERNATIVES), list):
        for answer in alternatives[:1]:
            yield from read_messages(answer, role)
    elif isinstance(value.get("content"), dict):
        yield from read_messages(value["content"], role)
    elif "type" in value or "text" in value:  # a part outside any message
        part = _message({"content": [value]}, ASSISTANT if _call_in(value) else role)
        if part.calls or (part.text and value.keys() & {"type", "index", "generation_info"}):
            yield part


def read_call(item: Any) -> Call | None:
    if not isinstance(item, dict):
        return Call(item) if isinstance(item, str) and item else None
    inner = first(item, *CALL_WRAPPERS)
    call = inner if isinstance(inner, dict) else item
    name = first(call, "name", "tool_name", "toolName", "tool")
    arguments = first(call, "arguments", "args", "input", "tool_input", "parameters")
    call_id = first(call | item, "call_id", "toolCallId", "toolUseId", "id")
    return Call(name, arguments, call_id and str(call_id)) if isinstance(name, str) else None


def read_calls(items: Any) -> tuple[Call, ...]:
    items = decoded(items)
    return tuple(filter(None, map(read_call, items))) if isinstance(items, list) else ()


def _role(message: dict[str, Any]) -> str | None:
    for key in ROLE_KEYS:
        if isinstance(name := message.get(key), str):
            match = ROLE_NAME.fullmatch(name.lower())
            if match and match[1] in ROLES and (key == "role" or _has_content(message)):
                return ROLES[match[1]]
    return None


def _has_content(message: dict[str, Any]) -> bool:
    return not message.keys().isdisjoint((*CONTENT_KEYS, "data"))


def _message(message: dict[str, Any], role: str) -> Message:
    parts = _parts(first(message, *CONTENT_KEYS, "message"))
    if any(part.get("type") in RESULT_TYPES or first(part, *RESULT_WRAPPERS) for part in parts):
        role = OTHER  # a tool's result, which several providers send in the user's name
    extra = message.get("additional_kwargs")
    calls = (
        read_calls(first(message, "tool_calls", "toolCalls"))
        or read_calls(extra.get("tool_calls") if isinstance(extra, dict) else None)
        or tuple(filter(None, map(_call_in, [message, *parts])))
    )
    texts = (
        first(part, "text", "content", "refusal")
        for part in parts
        if part.get("type") in TEXT_TYPES and not part.get("thought")
    )
    return Message(role, "\n".join(as_text(text) for text in texts if text is not None), calls)


def _parts(content: Any) -> list[dict[str, Any]]:
    listed = decoded(content) if isinstance(content, str) and content[:1] == "[" else content
    if isinstance(listed, dict):
        listed = listed.get("parts", [listed])
    if isinstance(listed, list) and any(map(_is_part, objects(listed))):
        return [part if isinstance(part, dict) else {"text": part} for part in listed]
    if isinstance(content, list) and all(isinstance(part, str) for part in content):
        return [{"text": part} for part in content]
    return [{"text": content}]


def _is_part(part: dict[str, Any]) -> bool:
    kinds = ("text", "image", "inline_data", "inlineData", *CALL_WRAPPERS, *RESULT_WRAPPERS)
    return "type" in part or not part.keys().isdisjoint(kinds)


def _call_in(part: dict[str, Any]) -> Call | None:
    is_call = part.get("type") in CALL_TYPES or first(part, *CALL_WRAPPERS[1:])
    return read_call(part) if is_call else None
