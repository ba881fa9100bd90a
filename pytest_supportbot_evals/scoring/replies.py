"""Asking a judge or a simulated customer for JSON, and finding it in the reply."""

from __future__ import annotations

import json
import re
from typing import Any

from ..core.errors import EvalError
from ..providers.reply import Reply
from .excerpts import shown

OBJECT_START = re.compile(r'\{\s*"')
MOST_OBJECTS = 100


class Fields(tuple[tuple[str, Any], ...]):
    """A JSON object that keeps a doubled key, so that two answers cannot pass for one."""

    def all(self, *names: str) -> list[Any]:
        return [value for key, value in self if key.lower() in names]


def object_schema(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def final_text(reply: Reply, speaker: str, error: type[EvalError]) -> str:
    """The reply without the model's thinking. A cut-off or refused one raises `error`."""
    if reply.finish_reason == "length":
        raise error(
            f"The reply was cut off at the token limit. Pass a higher max_tokens to {speaker}().",
            reason=f"{speaker} cut off at the token limit",
        )
    if reply.refused:
        raise error(f"The model refused: {shown(reply.text)}", reason=f"{speaker} refused")
    text = reply.text
    if text.lstrip().startswith("<think") or ("</think>" in text and "<think>" not in text):
        text = re.split(r"(</think(?:ing)?>|\Z)", text, maxsplit=1)[2]
    return text


def split_json(text: str) -> tuple[list[Fields], str]:
    """The outermost JSON objects, and the prose around them. A flood of them gives neither."""
    decoder = json.JSONDecoder(object_pairs_hook=Fields, strict=False)
    objects, prose, position, tries = [], [], 0, 0
    for start in OBJECT_START.finditer(text):
        if start.start() < position:
            continue
        if (tries := tries + 1) > MOST_OBJECTS:
            return [], ""
        try:
            fields, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        objects.append(fields)
        prose.append(text[position : start.start()])
        position = end
    return objects, "\n".join([*prose, text[position:]])
