"""The events of a streamed reply."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from .fields import Json


def event_payloads(lines: Iterable[str]) -> Iterator[Json]:
    """The JSON objects of a stream. Comments, `[DONE]` and a half-sent event are passed over."""
    data: list[str] = []
    for line in [*lines, ""]:
        if line.startswith("data:"):
            data.append(line[5:])
        elif data and not line.strip():
            payload = None
            with suppress(ValueError, RecursionError):
                payload = json.loads("\n".join(data))
            data = []
            if isinstance(payload, dict):
                yield payload


def ended(lines: Sequence[str]) -> bool:
    return any(line.strip() == "data: [DONE]" for line in lines[-4:])
