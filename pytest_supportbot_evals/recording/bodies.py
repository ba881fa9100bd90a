"""HTTP bodies in the readable forms that a cassette holds, and back."""

from __future__ import annotations

import json
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs

from ..core.personal import ANY_MASK
from ..core.redaction import Rewrite, RewriteNumber, map_strings, map_values
from ..providers import aws_frames

Json = dict[str, Any]

JSON_LITERAL = re.compile(
    r"""
      "(?:\w*(?i:tokens?|count|duration)|created(?:_at)?)":\s*\d+   # a measurement
    | (?P<string>"(?:[^"\\]|\\.)*+") | (?P<mask>\[redacted:[^\]]+\])
    | (?P<whole>\d{5,}+(?![.eE])|\d{5,}+(?=\.0\b)) | \d[\d.eE+-]*
    """,
    re.VERBOSE,
)
# Compressed, so that a match could only be chance, and masking it would break the file.
MEDIA = re.compile(r"^(image|audio|video)/|pdf|zip|officedocument")
PRINTABLE = re.compile(r"[ -~\t\r\n]{16,}")
UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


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


def rewrite_response(response: Json, text: Rewrite, number: RewriteNumber | None) -> Json:
    rewritten = response | {"headers": map_strings(response["headers"], text)}
    if "json" in response:
        rewritten["json"] = map_values(response["json"], text, number)
    elif "lines" in response:
        rewritten["lines"] = [rewrite_text(line, text) for line in response["lines"]]
    elif "text" in response:
        rewritten["text"] = rewrite_text(response["text"], text)
    elif not MEDIA.search(kind := response["headers"].get("content-type", "")):
        content = rewrite_bytes(b64decode(response["base64"]), kind, text)
        rewritten["base64"] = b64encode(content).decode()
    return rewritten


def rewrite_text(text: str, rewrite: Rewrite) -> str:
    """In JSON each string and whole number is rewritten alone, and the spacing is kept.

    A masked number is no JSON, but is one again once a replay has restored it.
    """

    def literal(match: re.Match[str]) -> str:
        if match["string"]:
            value = json.loads(match[0])
            new = rewrite(value)
            return match[0] if new == value else json.dumps(new, ensure_ascii=match[0].isascii())
        return rewrite(match[0]) if match["whole"] or match["mask"] else match[0]

    try:
        json.loads(ANY_MASK.sub("0", text.removeprefix("data:")))
    except (ValueError, RecursionError):
        return rewrite(text)
    return JSON_LITERAL.sub(literal, text)


def rewrite_bytes(content: bytes, content_type: str, rewrite: Rewrite) -> bytes:
    """Text in another encoding than UTF-8, or the stretches of text in a binary format."""
    declared = re.search(r"charset=\"?([\w-]+)", content_type)
    encoding = declared[1] if declared else "utf-16" if content[:2] in UTF_16_MARKS else "latin-1"
    try:
        text = content.decode(encoding)
    except (LookupError, ValueError):
        text, encoding = content.decode("latin-1"), "latin-1"
    if "\0" in text or "\1" in text:
        new = PRINTABLE.sub(lambda stretch: rewrite(stretch[0]), text)
    else:
        new = rewrite_text(text, rewrite)
    return content if new == text else new.encode(encoding, "replace")
