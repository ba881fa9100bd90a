"""An application's own log, or a gateway's: each record is one question."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...messages import ASSISTANT, Message, first, read_calls
from ...paths import fields_of, lookup
from ..content import (
    ANSWER_KEYS,
    QUESTION_KEYS,
    VAGUE_KEYS,
    conversation,
    documents,
    final_text,
    members,
    read_content,
    said,
)
from ..draft import Draft

CALL_KEYS = ("toolcalls", "toolscalled")
CONTEXT_KEYS = ("context", "contexts", "retrievedcontexts", "retrievalcontext", "documents")


@dataclass(frozen=True)
class Paths:
    """What `--input` and `--output` name. Without them, the usual keys are tried."""

    input: str | None = None
    output: str | None = None


def read_draft(record: Any, paths: Paths) -> Draft | None:
    fields = fields_of(record) if isinstance(record, dict) else {"messages": record}
    returned = lookup(record, paths.output, loosely=True) if paths.output else _answer(fields)
    taken, messages = _taken(record, fields, paths, answered=returned is not None)
    content = read_content(messages, returned)
    question = _chosen(taken, content.question, exact=bool(paths.input))
    if question is None:
        return None
    answer = _chosen(returned, content.answer, exact=bool(paths.output))
    if returned is None and not paths.output:
        answer = final_text(messages)
    # The paths may lead to the bare texts inside a request and a reply that also hold calls.
    named = paths.input or paths.output
    whole = read_content(conversation(fields), _answer(fields)) if named else content
    calls = read_calls(first(fields, *CALL_KEYS)) or whole.earlier_calls + whole.calls
    context = first(fields, *CONTEXT_KEYS)
    retrieved = [] if isinstance(context, dict) else documents(context)
    return Draft(question, answer, calls, retrieved, content.history or whole.history)


def _taken(
    record: Any, fields: dict[str, Any], paths: Paths, *, answered: bool
) -> tuple[Any, list[Message]]:
    if paths.input:
        value = lookup(record, paths.input, loosely=True)
        return value, conversation(value)
    # Any log line has a `message`, so such a key counts only beside an answer.
    for value in members(fields, QUESTION_KEYS + (VAGUE_KEYS if answered else ())):
        if messages := conversation(value):
            return value, messages
    return first(fields, "input", "inputs"), []


def _answer(fields: dict[str, Any]) -> Any:
    return fields if "choices" in fields else first(fields, *ANSWER_KEYS)


def _chosen(value: Any, text: str | None, *, exact: bool) -> Any:
    """The text of a message, or else the value itself, since an application may take JSON."""
    if text is not None and not exact:
        return text
    if isinstance(value, str) and (exact or not said(value, ASSISTANT, ANSWER_KEYS)):
        return value if value.strip() else None
    holds_messages = said(value, ASSISTANT, ("messages", "output"))
    is_blank = isinstance(value, dict) and all(each in ("", None) for each in value.values())
    return text if holds_messages or is_blank or value == [] else value
