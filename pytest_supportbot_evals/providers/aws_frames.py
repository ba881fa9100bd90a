"""AWS's binary event stream as lines of server-sent events, and back.

A cassette holds the lines, so that they can be read and redacted like any other stream. An event
is written as boto3 yields it: `{"contentBlockDelta": {...}}`. A `chunk` wraps an event of the
model's own format in base64, and is written as that event.
"""

from __future__ import annotations

import json
import struct
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from zlib import crc32

CONTENT_TYPE = "application/vnd.amazon.eventstream"
CHUNK = "event: chunk"
PRELUDE = struct.Struct(">III")  # the lengths of the frame and of its headers, and their checksum
STRING = 7
FIXED_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # by the type of a header's value


def frames_to_lines(content: bytes) -> list[str]:
    """Reading ends at a frame that is cut short or damaged, as the SDK's does."""
    lines: list[str] = []
    with suppress(struct.error, LookupError, TypeError, ValueError):
        for headers, payload in frames(content):
            lines += [*event_lines(headers, payload), ""]
    return lines


def event_lines(headers: dict[str, str], payload: bytes) -> list[str]:
    if headers[":message-type"] != "event":
        kind = headers.get(":exception-type") or headers.get(":error-code")
        message = headers.get(":error-message") or payload.decode(errors="replace")
        return [f"data: {json.dumps({'error': {'type': kind, 'message': message}})}"]
    kind, event = headers[":event-type"], json.loads(payload)
    event.pop("p", None)  # random padding
    if kind == "chunk" and event.keys() == {"bytes"}:
        inner = b64decode(event["bytes"]).decode(errors="surrogateescape")
        if "\n" not in inner:
            return [CHUNK, f"data: {inner}"]
    return [f"data: {json.dumps({kind: event})}"]


def frames(content: bytes) -> Iterator[tuple[dict[str, str], bytes]]:
    start = 0
    while start < len(content):
        length, headers_length, _ = PRELUDE.unpack_from(content, start)
        frame = content[start : start + length]
        if length < 16 or len(frame) < length or crc32(frame[:-4]) != int.from_bytes(frame[-4:]):
            return
        end_of_headers = PRELUDE.size + headers_length
        yield dict(read_headers(frame[PRELUDE.size : end_of_headers])), frame[end_of_headers:-4]
        start += length


def read_headers(raw: bytes) -> Iterator[tuple[str, str]]:
    while raw:
        name, kind, raw = raw[1 : 1 + raw[0]], raw[1 + raw[0]], raw[2 + raw[0] :]
        size = FIXED_SIZES[kind] if kind in FIXED_SIZES else 2 + int.from_bytes(raw[:2])
        if kind == STRING:
            yield name.decode(), raw[2:size].decode()
        raw = raw[size:]


def lines_to_frames(lines: Iterable[str]) -> bytes:
    written, previous = [], ""
    for line in lines:
        if line.startswith("data: "):
            data = line.removeprefix("data: ")
            if previous == CHUNK:
                inner = b64encode(data.encode(errors="surrogateescape")).decode()
                written.append(frame_of("chunk", {"bytes": inner}))
            else:
                written += [frame_of(kind, event) for kind, event in json.loads(data).items()]
        previous = line
    return b"".join(written)


def frame_of(kind: str, event: object) -> bytes:
    named = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(name), *name.encode(), STRING]) + len(value).to_bytes(2) + value.encode()
        for name, value in named.items()
    )
    payload = json.dumps(event).encode()
    lengths = struct.pack(">II", PRELUDE.size + len(headers) + len(payload) + 4, len(headers))
    frame = lengths + crc32(lengths).to_bytes(4) + headers + payload
    return frame + crc32(frame).to_bytes(4)
