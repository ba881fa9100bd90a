"""What every bot needs to put a question to a model."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from pytest_supportbot_evals import Reply

Json = dict[str, Any]


class Model(Protocol):
    """The part of the `llm` fixture that the chat bots use."""

    model: str

    def chat(self, messages: list[Json], **options: Any) -> Reply: ...


def object_schema(properties: Mapping[str, Json]) -> Json:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def conversation(system: str, examples: Iterable[tuple[str, Json]], message: str) -> list[Json]:
    """The fixed part comes first, so that a server can reuse it from one message to the next."""
    turns = [("system", system)]
    for shown, answer in examples:
        turns += [("user", shown), ("assistant", json.dumps(answer))]
    return [{"role": role, "content": text} for role, text in [*turns, ("user", message)]]
