"""Short forms, exact to the byte, for streams and embeddings."""

from __future__ import annotations

import re
import struct
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, repeat
from typing import Any

from .layout import flat

EVENT = re.compile(r"(?s).*?(?:^(?:data:|\{)[^\n]*\n|\Z)", re.MULTILINE)
LITERAL = re.compile(r'"((?:[^"\\]|\\.)*+)"|(-?\d[\d.eE+-]*)')
SHORTEST_RUN = 3
SHORTEST_VECTOR = 32
FLOAT_CODES = {"$float32": "f", "$float64": "d"}


def fold_stream(lines: list[str]) -> list[Any] | None:
    """Events that differ only in a few values become one template and a list for each value."""
    events = [split_event(event) for event in EVENT.findall("\n".join(lines)) if event]
    pieces: list[Any] = []
    for _, group in groupby(events, key=lambda event: event[::2]):
        run = list(group)
        pieces += [fold_run(run)] if len(run) >= SHORTEST_RUN else map("".join, run)
    return pieces if len(pieces) < len(events) else None


def split_event(event: str) -> list[str]:
    """Punctuation and values, in turn."""
    pieces, position = [], 0
    for literal in LITERAL.finditer(event):
        start, end = literal.span(literal.lastindex or 0)
        pieces += [event[position:start], event[start:end]]
        position = end
    return [*pieces, event[position:]]


def fold_run(run: list[list[str]]) -> dict[str, Any]:
    template, columns = [""], []
    for column in zip(*run, strict=True):
        if len(set(column)) == 1:
            template[-1] += column[0]
        else:
            columns.append(list(column))
            template.append("")
    return {"times": len(run), "template": template, "between": columns}


def unfold_stream(pieces: list[Any]) -> list[str]:
    texts = ([piece] if isinstance(piece, str) else unfold_run(**piece) for piece in pieces)
    return "".join(chain.from_iterable(texts)).split("\n")


def unfold_run(times: int, template: list[str], between: list[list[str]]) -> Iterator[str]:
    columns: list[Any] = [repeat(template[0], times)]
    for values, text in zip(between, template[1:], strict=True):
        columns += [values, repeat(text, times)]
    return chain.from_iterable(zip(*columns, strict=True))


def pack_vector(values: list[Any]) -> dict[str, str] | None:
    """Little-endian and in base64, as OpenAI sends them, if that is shorter and loses nothing."""
    if len(values) < SHORTEST_VECTOR or set(map(type, values)) != {float}:
        return None
    for marker, code in FLOAT_CODES.items():
        with suppress(OverflowError):
            packed = b64encode(struct.pack(f"<{len(values)}{code}", *values)).decode()
            if unpack_vector(marker, packed) == values:
                return {marker: packed} if len(packed) < len(flat(values)) else None
    return None


def unpack_vector(marker: str, packed: str) -> list[float]:
    content, code = b64decode(packed), FLOAT_CODES[marker]
    return list(struct.unpack_from(f"<{len(content) // struct.calcsize(code)}{code}", content))
