"""What scorers are given: the text of a reply, and lists as a spreadsheet's cells hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from enum import Enum
from typing import Any

from ..core.errors import ScoreError
from ..datasets.cells import is_absent
from ..datasets.literals import read_literal
from ..providers.reply import Reply
from .excerpts import shown

NO_REPLY = "no reply"
QUOTES = "\"'“”„‘’«»"
MEANT_AS_LIST = re.compile(
    rf"""  \[ [\s\[{{]* [{QUOTES}] .*                # ["a", "b"], even if it is broken
         | [{{(] \s* [{QUOTES}] .* [}})]             # ('a', 'b') or {{"a": 1}}
         | ["“] [^"”]+ ["”] \s*,\s* ["“] .* ["”]     # "a", "b"
         | \[ \s* \]
         | \[ [^\[\],;，、]* [,;，、] [^\[\]]* \]      # [a, b], but not [name]
    """,
    re.DOTALL | re.VERBOSE,
)


def reply_text(reply: Any, scorer: str) -> str | None:
    """Other objects are refused: their printed form could hide a phrase, or seem to hold one."""
    text = reply.text if isinstance(reply, Reply) else reply
    text = text.value if isinstance(text, Enum) else text
    if is_absent(text):
        return None
    if not isinstance(text, str):
        raise ScoreError(
            f"{scorer}() grades text, but was given a {type(text).__name__}: {shown(text)}. "
            "Pass the text of the reply."
        )
    return text


def items_in(cell: Any, what: str) -> list[Any]:
    """A list's items, a text's lines or a lone value. A blank cell has none."""
    if is_absent(cell):
        return []
    if isinstance(cell, str):
        if isinstance(listed := list_in(cell, what), str):
            return [line.strip() for line in listed.splitlines() if line.strip()]
        cell = listed
    if isinstance(cell, Set):
        return sorted(cell, key=str)
    several = isinstance(cell, Iterable) and not isinstance(cell, Mapping | bytes)
    return list(cell) if several and not hasattr(cell, "model_dump") else [cell]


def list_in(text: str, what: str) -> Any:
    """The list that a text spells in JSON or Python, or the text if it is not meant as one."""
    spelled = text.strip()
    if not MEANT_AS_LIST.fullmatch(spelled):
        return text
    for read in (json.loads, read_literal):
        with suppress(ValueError, RecursionError):
            return read(spelled)
    raise ScoreError(
        f"{what} looks like a list, but cannot be read as one: {shown(text)}. Write it as "
        '["first", "second"], with straight double quotes and commas.'
    )
