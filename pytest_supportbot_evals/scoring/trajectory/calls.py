"""The two sides of a trajectory: the calls that a row expects, and those that were made."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from ...core.errors import ScoreError
from ...providers.reply import ToolCall
from ...providers.tool_calls import ARGUMENT_KEYS, NAME_KEYS, UnreadableCall, call_of, calls_in
from ..alternatives import is_one_of, options_of
from ..arguments import list_in
from ..equality import Field, equal
from ..excerpts import ABSENT, shown

NOTE_KEYS = ("description", "reasoning", "output")  # DeepEval writes these beside a call
HARMLESS_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, *NOTE_KEYS, "id", "call_id", "type"}
NAMES_IN_A_CELL = re.compile(r"""\[?\s*(\w[^][{}()"']*)\]?""")
NAME_SEPARATOR = re.compile(r"[,;\n>→]|->")


class ToolUse(NamedTuple):
    name: str
    arguments: Any = None  # a dict; None if not given; the raw text if it is not a JSON object

    @classmethod
    def of(cls, call: ToolCall) -> ToolUse:
        if not call.raw_arguments:
            return cls(call.name)
        return cls(call.name, call.raw_arguments if call.arguments is None else call.arguments)

    def plain(self) -> dict[str, Any]:
        return {"name": self.name} if self.arguments is None else self._asdict()

    def wrong_argument(self, wanted: dict[str, Any]) -> Field | None:
        """The first of the wanted arguments that this call lacks or has another value for."""
        if is_one_of(wanted):
            faults = [self.wrong_argument(option or {}) for option in options_of(wanted)]
            return None if None in faults else faults[0]
        given = self.arguments if isinstance(self.arguments, dict) else {}
        for name, value in wanted.items():
            if not equal(given.get(name, ABSENT), value, whole=True):
                return Field(name, given.get(name, ABSENT), value)
        return None


def actual_calls(actual: Any) -> list[ToolUse]:
    if actual is None or isinstance(actual, str | bytes | Set):
        raise ScoreError(f"trajectory takes a list of calls or messages, not {shown(actual)}.")
    try:
        return [ToolUse.of(call) for call in calls_in(actual)]
    except UnreadableCall as problem:
        message = f"trajectory cannot read {shown(problem.item)} as a call or a message."
        raise ScoreError(message) from None


def expected_steps(expected: Any, role: str = "expected") -> list[list[ToolUse]]:
    """Each step is a group of calls that may come in any order, and most hold one."""
    if isinstance(expected, str) and (listed := NAMES_IN_A_CELL.fullmatch(expected.strip())):
        expected = [name for name in NAME_SEPARATOR.split(listed[1]) if name.strip()]
    elif isinstance(expected, str):
        expected = list_in(expected, f"trajectory: {role}")
    if isinstance(expected, Mapping):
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


def _expected_call(item: Any, role: str) -> ToolUse:
    call = ToolUse.of(found) if (found := call_of(item)) else None
    if call is None or not all(
        isinstance(each, dict | None) for each in options_of(call.arguments)
    ):
        raise ScoreError(
            f"trajectory: {role} holds {shown(item)}. A call is a name or "
            '{"name": ..., "arguments": {...}}, and a group is one list of calls.'
        )
    if isinstance(item, Mapping) and call.arguments is None:
        # A misspelt "arguments" would otherwise let any arguments pass.
        for key in {key for key in item if item[key] is not None} - HARMLESS_KEYS:
            raise ScoreError(f'trajectory: {call.name} has "{key}". Put it under "arguments".')
    return call
