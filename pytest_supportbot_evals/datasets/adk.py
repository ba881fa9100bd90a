"""Eval sets of Google's Agent Development Kit, whose cases are conversations."""

from __future__ import annotations

from typing import Any

from .messages import ASSISTANT, USER, first, objects, read_calls, read_messages
from .paths import fields_of
from .rows import RawRow


def with_our_columns(rows: list[RawRow]) -> list[RawRow]:
    """Rows of any other kind are returned as they are."""
    if rows and "evalid" in _fields(rows[0][1]) and "input" not in _fields(rows[0][1]):
        return [(line, _columns(row) | row if _fields(row) else row) for line, row in rows]
    return rows


def _columns(case: dict[str, Any]) -> dict[str, Any]:
    """The last turn is the one to grade, and the turns before it are its history."""
    fields = fields_of(case)
    turns = [fields_of(turn) for turn in objects(fields.get("conversation"))]
    if not turns:
        opening = _fields(fields.get("conversationscenario")).get("startingprompt")
        return {"id": fields.get("evalid"), "input": opening} if opening else {}
    said = [
        {"role": role, "content": _text(turn.get(key))}
        for turn in turns
        for role, key in ((USER, "usercontent"), (ASSISTANT, "finalresponse"))
    ]
    *history, question, answer = said
    return {
        "id": fields.get("evalid"),
        "input": question["content"],
        "expected": answer["content"],
        "expected_tools": _tools(_fields(turns[-1].get("intermediatedata"))),
        "history": [message for message in history if message["content"]],
    }


def _fields(value: Any) -> dict[str, Any]:
    return fields_of(value) if isinstance(value, dict) else {}


def _text(content: Any) -> str | None:
    return "".join(message.text for message in read_messages(content, USER)) or None


def _tools(steps: dict[str, Any]) -> list[dict[str, Any]]:
    events = read_messages(first(steps, "invocationevents"), ASSISTANT)
    calls = read_calls(steps.get("tooluses")) or [call for event in events for call in event.calls]
    return [call.plain() for call in calls]
