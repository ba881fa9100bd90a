"""Reads tool calls from a dataset's row, and from messages as the SDKs shape them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

from ...core.errors import ScoreError
from ...core.plain import plain
from ..equality import ABSENT, Field, equal, shown

NAME_KEYS = ("name", "tool_name", "toolName", "function")
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "kwargs")
HARMLESS_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, "id", "call_id", "type"}
OTHER_ROLES = ("user", "tool", "function", "system", "developer")
WRAPPERS = ("function", "custom", "function_call", "functionCall")
CONTAINERS = ("content", "parts", "output", "messages")
CALL_TYPES = ("function", "tool_use")
RESULT_TYPE = re.compile(r"tool|human|system|.*[-_](result|output|return|prompt|request)")
NAMES_IN_A_CELL = re.compile(r"""\[?\s*(\w[^][{}()"']*)\]?""")
NAME_SEPARATOR = re.compile(r"[,;\n>→]|->")


class Call(NamedTuple):
    name: str
    arguments: Any = None  # a dict; None if not given; the raw value if it is not a JSON object

    def plain(self) -> dict[str, Any]:
        return {"name": self.name} if self.arguments is None else self._asdict()

    def wrong_argument(self, wanted: dict[str, Any]) -> Field | None:
        """The first of the wanted arguments that this call lacks or has another value for."""
        given = self.arguments if isinstance(self.arguments, dict) else {}
        for name, value in wanted.items():
            if not equal(given.get(name, ABSENT), value, whole=True):
                return Field(name, given.get(name, ABSENT), value)
        return None


def actual_calls(actual: Any) -> list[Call]:
    if actual is None or isinstance(actual, str | bytes | Set):
        raise ScoreError(f"trajectory takes a list of calls or messages, not {shown(actual)}.")
    return list(_calls(actual))


def expected_steps(expected: Any, role: str = "expected") -> list[list[Call]]:
    """Each step is a group of calls that may come in any order, and most hold one."""
    if isinstance(expected, str) and (listed := NAMES_IN_A_CELL.fullmatch(expected.strip())):
        expected = [name for name in NAME_SEPARATOR.split(listed[1]) if name.strip()]
    elif isinstance(expected, Mapping):
        expected = [expected]
    if isinstance(expected, str) or not isinstance(expected, Iterable):
        raise ScoreError(
            f"trajectory: {role} is {shown(expected)}. Give a list of calls, or [] for none."
        )
    if isinstance(expected, Set):
        expected = [expected]
    return [[_expected_call(call, role) for call in _group(step)] for step in expected]


def names(given: Any, role: str) -> list[str]:
    return [call.name for step in expected_steps(given, role) for call in step]


def _group(step: Any) -> Iterable[Any]:
    if isinstance(step, Set):
        return sorted(step, key=str)
    return step if type(step) in (list, tuple) else [step]


def _expected_call(item: Any, role: str) -> Call:
    call = _wrapped_call(item) or _call(item)
    if call is None or not isinstance(call.arguments, dict | None):
        raise ScoreError(
            f"trajectory: {role} holds {shown(item)}. A call is a name or "
            '{"name": ..., "arguments": {...}}, and a group is one list of calls.'
        )
    if isinstance(item, Mapping) and call.arguments is None:
        # A misspelt "arguments" would otherwise let any arguments pass.
        for key in item.keys() - HARMLESS_KEYS:
            raise ScoreError(f'trajectory: {call.name} has "{key}". Put it under "arguments".')
    return call


def _calls(item: Any) -> Iterator[Call]:
    if isinstance(item, str):
        yield Call(str(plain(item)).strip())
    elif _is_list(item):
        for part in item:
            yield from _calls(part)
    elif answers := _get(item, "choices") or _get(item, "candidates"):
        yield from _calls(_get(answers[0], "message") or _get(answers[0], "content"))
    elif (found := _inside(item)) is not None:
        yield from found
    else:
        raise ScoreError(f"trajectory cannot read {shown(item)} as a call or a message.")


def _is_list(item: Any) -> bool:
    """Pydantic models and named tuples can be iterated too, but have named fields."""
    named = isinstance(item, Mapping) or hasattr(item, "model_dump") or hasattr(item, "_fields")
    return isinstance(item, Iterable) and not named


def _inside(item: Any) -> list[Call] | None:
    """The calls in a message or a part of one, or None if it is neither."""
    role = plain(_get(item, "role"))
    kind = str(plain(_get(item, "type") or _get(item, "part_kind") or ""))
    named = _call(item)
    if named and named.arguments is not None and "approval" not in kind:
        return [named]  # whatever else it says of itself, or a forbidden call would go unseen
    if role in OTHER_ROLES or RESULT_TYPE.fullmatch(kind):
        return []  # a tool's result has a name too, but is no call
    if listed := _get(item, "tool_calls") or _get(item, "toolCalls"):  # LangChain repeats these
        return list(_calls(listed))
    # A message's name is its speaker's.
    is_message = role or kind == "ai" or _get(item, "tool_calls") is not None
    if call := _wrapped_call(item) or (None if is_message else named):
        return [call]
    if kind.endswith("_call"):  # a provider's own tool, as in web_search_call
        return [Call(kind.removesuffix("_call"))]
    for key in CONTAINERS:
        if isinstance(parts := _get(item, key), list | tuple):
            return [call for part in parts for call in _inside(part) or ()]
    return [] if is_message or (kind and kind not in CALL_TYPES) else None


def _wrapped_call(item: Any) -> Call | None:
    for key in WRAPPERS:
        if (inner := _get(item, key)) and not isinstance(inner, str):
            return _call(inner)
    return None


def _call(item: Any) -> Call | None:
    if isinstance(item, str):
        return Call(str(plain(item)).strip()) if item.strip() else None
    name = next((text for key in NAME_KEYS if isinstance(text := _get(item, key), str)), None)
    if name is None:
        return None
    given = (value for key in ARGUMENT_KEYS if (value := _get(item, key)) is not None)
    arguments = next(given, None)
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments.strip() or "{}")
        except (ValueError, RecursionError):
            return Call(name.strip(), arguments)
    return Call(name.strip(), plain(arguments))


def _get(item: Any, key: str) -> Any:
    if type(item) is dict or isinstance(item, Mapping):
        return item.get(key)
    return getattr(item, key, None)
