"""Finds the user's words, the answer and the documents in what a step took and returned."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..messages import ASSISTANT, USER, Call, Message, first, read_messages, structured
from ..paths import fields_of

# In order of preference, and spelt as `fields_of` spells them.
QUESTION_KEYS = (
    *("question", "query", "userinput", "usermessage", "userquery", "userprompt", "usermsg"),
    *("querystr", "utterance", "newmessage", "input", "inputs", "messages", "contents"),
    *("conversation", "prompt", "prompts", "request", "requestbody"),
)
VAGUE_KEYS = ("task", "q", "message", "text", "content", "body", "payload", "kwargs", "args")
ANSWER_KEYS = (
    *("answer", "finalanswer", "finaloutput", "structuredresponse", "output", "outputs"),
    *("outputtext", "response", "responsebody", "reply", "completion", "generation", "result"),
    *("assistantmessage", "botresponse", "actualoutput"),
)
VAGUE_ANSWER_KEYS = ("messages", "message", "text", "content", "raw", "body", "update")
DOCUMENT_LISTS = ("documents", "docs", "nodes", "chunks", "results", "output", "outputs", "context")
DOCUMENT_TEXTS = ("pagecontent", "content", "text", "document", "chunk", "node", "kwargs")
PRINTED_OBJECT = re.compile(r"<[\w.<> ]+ at 0x\w+>\Z|[A-Z]\w+\(\w+=.*\)\Z", re.DOTALL)


class Content(NamedTuple):
    question: str | None
    history: list[Message]  # the turns before the question
    answer: str | None
    earlier_calls: list[Call]  # those since the question that the input shows
    calls: list[Call]
    replied: bool  # whether it returned text or messages at all


def read_content(taken: list[Message], returned: Any) -> Content:
    before, question, since = _last_turn(taken)
    _, repeated, reply = _last_turn(said(returned, ASSISTANT, ANSWER_KEYS + VAGUE_ANSWER_KEYS))
    spoken = [message for message in before if message.role in (USER, ASSISTANT) and message.text]
    return Content(
        question=question or None,
        history=spoken if any(message.role == ASSISTANT for message in spoken) else [],
        answer=final_text(reply),
        earlier_calls=_calls(since) if repeated is None else [],
        calls=_calls(reply),
        replied=bool(reply) or repeated is not None,
    )


def conversation(taken: Any) -> list[Message]:
    return said(taken, USER, QUESTION_KEYS + VAGUE_KEYS)


def final_text(messages: list[Message]) -> str | None:
    """Text that comes with a tool call, such as "Let me check", is no answer."""
    last = messages[-1] if messages else None
    return last.text or None if last and last.role == ASSISTANT and not last.calls else None


def said(value: Any, role: str, keys: tuple[str, ...]) -> list[Message]:
    value = structured(value)
    if isinstance(value, str):
        return [Message(role, value)] if value.strip() and not PRINTED_OBJECT.match(value) else []
    messages = list(read_messages(value, role))
    if any(message.text or message.calls for message in messages):
        return messages
    if isinstance(value, list) and len(value) == 1:
        return said(value[0], role, keys)
    if isinstance(value, dict):
        for member in members(fields_of(value), keys):
            if inner := said(member, role, keys):
                return inner
    return messages


def members(fields: dict[str, Any], keys: tuple[str, ...]) -> Iterator[Any]:
    for key in keys:
        if key in fields and not (key == "conversation" and isinstance(fields[key], str)):  # an id
            yield fields[key]


def documents(value: Any) -> list[str]:
    value = structured(value)
    if isinstance(value, list):
        return [text for item in value for text in documents(item)]
    if isinstance(value, dict):
        return documents(first(fields_of(value), *DOCUMENT_TEXTS, *DOCUMENT_LISTS))
    return [value] if isinstance(value, str) and value.strip() else []


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def _last_turn(messages: list[Message]) -> tuple[list[Message], str | None, list[Message]]:
    for at in reversed(range(len(messages))):
        if messages[at].role == USER:
            return messages[:at], messages[at].text.strip(), messages[at + 1 :]
    return [], None, messages


def _calls(messages: list[Message]) -> list[Call]:
    return [call for message in messages for call in message.calls]
