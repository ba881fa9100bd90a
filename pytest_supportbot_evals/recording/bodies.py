"""HTTP bodies in the readable forms that a cassette holds, and back."""

from __future__ import annotations

import json
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import accumulate
from typing import Any
from urllib.parse import parse_qs

from ..core.redaction import Redactor, Rewrite, map_strings
from ..providers import aws_frames

Json = dict[str, Any]

JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
STREAMED_FIELDS = {"content", "text", "delta", "arguments", "partial_json", "thinking", "reasoning"}
STREAMED_FIELDS |= {"input", "response", "tool_plan", "reasoning_content", "refusal"}


def parameters(encoded: str) -> Json:
    parsed = parse_qs(encoded, keep_blank_values=True, errors="backslashreplace")
    return {name: values[0] if len(values) == 1 else values for name, values in parsed.items()}


def request_body(content: bytes, content_type: str) -> Json:
    """JSON is parsed, so that spacing and key order do not matter. Of binary a digest is kept."""
    if not content:
        return {}
    if boundary := re.search(r'boundary="?([^";]+)', content_type):
        content = content.replace(boundary[1].encode(), b"boundary")  # it is random
    with suppress(ValueError, RecursionError):
        return {"json": json.loads(content)}
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return {"sha256": sha256(content).hexdigest()}
    return {"form": parameters(text)} if "x-www-form-urlencoded" in content_type else {"text": text}


def response_body(content: bytes, content_type: str, *, from_model: bool) -> Json:
    """Other services' text is kept to the byte, as an application may put it in a prompt."""
    if from_model and aws_frames.CONTENT_TYPE in content_type:
        return {"lines": aws_frames.frames_to_lines(content)}
    if "text/event-stream" in content_type or (from_model and is_json_lines(content)):
        return {"lines": content.decode(errors="surrogateescape").split("\n")}
    if from_model:
        with suppress(ValueError, RecursionError):
            return {"json": json.loads(content)}
    try:
        return {"text": content.decode()}
    except UnicodeDecodeError:
        return {"base64": b64encode(content).decode()}


def is_json_lines(content: bytes) -> bool:
    """Ollama and Cohere stream one object a line, and proxies relabel it at will."""
    return content.startswith(b"{") and b"}\n{" in content


def response_bytes(response: Json) -> bytes:
    if "base64" in response:
        return b64decode(response["base64"])
    if "json" in response:
        return json.dumps(response["json"]).encode()
    if "lines" in response and aws_frames.CONTENT_TYPE in response["headers"].get(
        "content-type", ""
    ):
        return aws_frames.lines_to_frames(response["lines"])
    text: str = "\n".join(response["lines"]) if "lines" in response else response["text"]
    return text.encode(errors="surrogateescape")


def rewrite_response(response: Json, rewrite: Rewrite) -> Json:
    rewritten = response | {"headers": map_strings(response["headers"], rewrite)}
    if "json" in response:
        rewritten["json"] = map_strings(response["json"], rewrite)
    elif "lines" in response:
        rewritten["lines"] = [rewrite_text(line, rewrite) for line in response["lines"]]
    elif "text" in response:
        rewritten["text"] = rewrite_text(response["text"], rewrite)
    return rewritten


def rewrite_text(text: str, rewrite: Rewrite) -> str:
    """In JSON only the strings are rewritten, so that it stays valid and keeps its spacing."""

    def literal(match: re.Match[str]) -> str:
        value = json.loads(match[0])
        return match[0] if (new := rewrite(value)) == value else json.dumps(new)

    try:
        json.loads(text.removeprefix("data:"))
    except (ValueError, RecursionError):
        return rewrite(text)
    return JSON_STRING.sub(literal, text)


def gather_private_text(lines: list[str], redactor: Redactor) -> list[str]:
    """Move a private value that a stream sent in pieces into one event, where it can be seen."""
    events: dict[int, Any] = {}
    fields: defaultdict[tuple[Any, ...], list[tuple[int, Json]]] = defaultdict(list)
    for number, line in enumerate(lines):
        with suppress(ValueError, RecursionError):
            events[number] = json.loads(line.removeprefix("data:"))
            for path, holder in streamed_fields(events[number], ()):
                fields[path].append((number, holder))
    lines = list(lines)
    for path, holders in fields.items():
        pieces = [holder[path[-1]] for _, holder in holders]
        for (number, holder), piece in zip(holders, regroup(pieces, redactor), strict=True):
            if piece != holder[path[-1]]:
                holder[path[-1]] = piece
                lines[number] = "data: " * lines[number].startswith("data:") + json.dumps(
                    events[number]
                )
    return lines


def streamed_fields(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Json]]:
    if isinstance(value, list):
        for item in value:
            yield from streamed_fields(item, path)
    elif isinstance(value, dict):
        index = str(value.get("index"))
        for name, item in value.items():
            if isinstance(item, str) and name in STREAMED_FIELDS:
                yield (*path, index, name), value
            else:
                yield from streamed_fields(item, (*path, index, name))


def regroup(pieces: list[str], redactor: Redactor) -> list[str]:
    whole = "".join(pieces)
    spans = redactor.personal_spans(whole)
    for secret in redactor.secrets_in(whole):
        spans += [match.span() for match in re.finditer(re.escape(secret), whole)]
    end_of = {inside: end for start, end in spans for inside in range(start + 1, end)}
    ends = list(accumulate((end_of.get(end, end) for end in accumulate(map(len, pieces))), max))
    return [whole[start:end] for start, end in zip([0, *ends], ends, strict=False)]
