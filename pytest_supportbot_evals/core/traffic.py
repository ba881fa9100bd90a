"""What a call sent and got back, as the run record holds it.

A run sends the same prompts and tools over and over, so they are kept once, in the record's
`shared`, and a call names them by key.
"""

from __future__ import annotations

from typing import Any, NotRequired

from typing_extensions import TypedDict

Shared = dict[str, Any]


class Message(TypedDict):
    role: str
    content: str
    parts: NotRequired[list[str]]  # the keys of a long text's paragraphs; `content` is then empty
    tool_calls: NotRequired[list[dict[str, Any]]]
    name: NotRequired[str]  # of the tool whose result this is


class Traffic(TypedDict, total=False):
    """A model call has the first five fields, and any other call has the last two."""

    follows: int  # the span whose messages were sent again, before these
    messages: list[Message | str | int]  # a key, or the number of the span whose reply it repeats
    tools: str  # a key
    settings: str  # a key: the rest of the request, such as its temperature or schema
    reply: Message
    arguments: Any
    result: Any


def whole_text(message: Message, shared: Shared) -> str:
    return "".join(shared.get(key, "") for key in message.get("parts", ())) + message["content"]


def keys_in(traffic: Traffic, shared: Shared) -> list[str]:
    """Every key of `shared` that a call needs."""
    keys = [key for key in (traffic.get("tools"), traffic.get("settings")) if key]
    for each in traffic.get("messages", ()):
        if isinstance(each, str):
            keys += [each, *shared.get(each, {}).get("parts", ())]
        elif not isinstance(each, int):
            keys += each.get("parts", ())
    return keys
