"""The one reader of tool calls: in a reply's JSON, an SDK's objects or a framework's messages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..core.plain import plain
from .reply import ToolCall

NAME_KEYS = ("name", "tool_name", "toolName", "function")
ARGUMENT_KEYS = (
    "arguments",
    "args",
    "input",
    "parameters",
    "kwargs",
    "input_parameters",
    "inputParameters",
)
ID_KEYS = ("call_id", "tool_call_id", "toolUseId", "id")
OTHER_ROLES = ("user", "tool", "function", "system", "developer")
WRAPPERS = ("function", "custom", "function_call", "functionCall", "toolUse")
CONTAINERS = ("content", "parts", "output", "messages")
CALL_TYPES = ("function", "tool_use")
RESULT_TYPE = re.compile(r"tool|human|system|.*[-_](result|output|return|prompt|request)")


class UnreadableCall(TypeError):
    def __init__(self, item: Any) -> None:
        self.item = item


def call_of(item: Any) -> ToolCall | None:
    """The call that `item` is: a name, or a name with arguments, perhaps inside a wrapper."""
    return _wrapped_call(item) or _named_call(item)


def calls_among(items: Iterable[Any]) -> list[ToolCall]:
    """Items that a reply lists as calls. One with no name counts too: the model did ask."""
    return [call_of(item) or ToolCall.read(item.get("id"), "", None) for item in items]


def calls_in(item: Any) -> Iterator[ToolCall]:
    """The calls in a reply, a message or a call, or in a list of them."""
    if isinstance(item, str):
        yield ToolCall.read(None, str(plain(item)).strip(), None)
    elif _is_list(item):
        for part in item:
            yield from calls_in(part)
    elif answers := _get(item, "choices") or _get(item, "candidates"):
        yield from calls_in(_get(answers[0], "message") or _get(answers[0], "content"))
    elif (found := _inside(item)) is not None:
        yield from found
    else:
        raise UnreadableCall(item)


def calls_inside(item: Any) -> list[ToolCall]:
    """The calls in one message or part. Anything else has none."""
    try:
        return (isinstance(item, dict) and _inside(item)) or []
    except UnreadableCall:
        return []


def _is_list(item: Any) -> bool:
    """Pydantic models and named tuples can be iterated too, but have named fields."""
    named = isinstance(item, Mapping) or hasattr(item, "model_dump") or hasattr(item, "_fields")
    return isinstance(item, Iterable) and not named


def _inside(item: Any) -> list[ToolCall] | None:
    """The calls in a message or a part of one, or None if it is neither."""
    role = plain(_get(item, "role"))
    kind = str(plain(_get(item, "type") or _get(item, "part_kind") or ""))
    named = _named_call(item)
    if named and named.raw_arguments and "approval" not in kind:
        return [named]  # whatever else it says of itself, or a forbidden call would go unseen
    if role in OTHER_ROLES or RESULT_TYPE.fullmatch(kind):
        return []  # a tool's result has a name too, but is no call
    if listed := _get(item, "tool_calls") or _get(item, "toolCalls"):  # LangChain repeats these
        return list(calls_in(listed))
    # A message's name is its speaker's.
    is_message = role or kind == "ai" or _get(item, "tool_calls") is not None
    if call := _wrapped_call(item) or (None if is_message else named):
        return [call]
    if kind.endswith("_call"):  # a provider's own tool, as in web_search_call
        return [ToolCall.read(_first(item, ID_KEYS), kind.removesuffix("_call"), None)]
    for key in CONTAINERS:
        if isinstance(parts := _get(item, key), list | tuple):
            return [call for part in parts for call in _inside(part) or ()]
    return [] if is_message or (kind and kind not in CALL_TYPES) else None


def _wrapped_call(item: Any) -> ToolCall | None:
    for key in WRAPPERS:
        if (inner := _get(item, key)) and not isinstance(inner, str):
            return _named_call(inner, _get(item, "id"))
    return None


def _named_call(item: Any, call_id: str | None = None) -> ToolCall | None:
    if isinstance(item, ToolCall):
        return item
    if isinstance(item, str):
        return ToolCall.read(None, str(plain(item)).strip(), None) if item.strip() else None
    for key in NAME_KEYS:
        if isinstance(name := _get(item, key), (str, int)):
            arguments = plain(_first(item, ARGUMENT_KEYS))
            return ToolCall.read(
                call_id or _first(item, ID_KEYS), str(plain(name)).strip(), arguments
            )
    return None


def _first(item: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        if (value := _get(item, key)) is not None:
            return value
    return None


def _get(item: Any, key: str) -> Any:
    if type(item) is dict or isinstance(item, Mapping):
        return item.get(key)
    return getattr(item, key, None)
