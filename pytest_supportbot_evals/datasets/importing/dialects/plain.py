"""An application's own log, or a gateway's: each record is one question."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...messages import ASSISTANT, first, read_calls, read_messages
from ...paths import fields_of, lookup
from ..content import (
    ANSWER_KEYS,
    QUESTION_KEYS,
    VAGUE_KEYS,
    conversation,
    documents,
    final_text,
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
    if paths.input:
        taken = lookup(record, paths.input, loosely=True)
    else:
        # Any log line has a `message`, so such a key counts only beside an answer.
        keys = QUESTION_KEYS + (VAGUE_KEYS if returned is not None else ())
        given = [fields[key] for key in keys if fields.get(key) is not None]
        taken = next(filter(conversation, given), first(fields, "input", "inputs"))
    content = read_content(taken, returned)
    question = _chosen(taken, content.question, exact=bool(paths.input))
    if question is None:
        return None
    answer = _chosen(returned, content.answer, exact=bool(paths.output))
    if returned is None and not paths.output:
        answer = final_text(conversation(taken))
    # The paths may lead to the bare texts inside a request and a reply that also hold calls.
    whole = read_content(fields, _answer(fields)) if paths.input or paths.output else content
    calls = read_calls(first(fields, *CALL_KEYS)) or whole.earlier_calls + whole.calls
    context = first(fields, *CONTEXT_KEYS)
    retrieved = [] if isinstance(context, dict) else documents(context)
    return Draft(question, answer, calls, retrieved, content.history or whole.history)


def _answer(fields: dict[str, Any]) -> Any:
    return fields if "choices" in fields else first(fields, *ANSWER_KEYS)


def _chosen(value: Any, text: str | None, *, exact: bool) -> Any:
    """The text of a message, or else the value itself, since an application may take JSON."""
    if isinstance(value, str) and (exact or not said(value, ASSISTANT, QUESTION_KEYS)):
        return value if value.strip() else None
    if any(read_messages(value, ASSISTANT)):
        return text
    if text is not None and not exact:
        return text
    holds_messages = said(value, ASSISTANT, ("messages", "output"))
    return text if holds_messages or value in ("", [], {}) or isinstance(value, str) else value
