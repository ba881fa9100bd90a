"""The events of a streamed reply."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from .fields import Json


def event_payloads(lines: Iterable[str]) -> Iterator[Json]:
    """The JSON objects of server-sent events, or of one object a line.

    Comments, `[DONE]` and a half-sent event are passed over.
    """
    for text in event_texts(lines):
        with suppress(ValueError, RecursionError):
            if isinstance(payload := json.loads(text), dict):
                yield payload


def event_texts(lines: Iterable[str]) -> Iterator[str]:
    data: list[str] = []
    for line in [*lines, ""]:
        if line.startswith("data:"):
            data.append(line[5:])
        elif line.startswith("{"):
            yield line
        elif data and not line.strip():
            yield "\n".join(data)
            data = []


def ended(lines: Sequence[str]) -> bool:
    return any(line.strip() == "data: [DONE]" for line in lines[-4:])
