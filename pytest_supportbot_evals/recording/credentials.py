"""Where credentials travel in requests and responses."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from .redaction import MASK

NAMES = (
    r"(api|access|secret|private|subscription|license)[-_]?key"
    r"|(access|refresh|id|auth|api|session|security|bearer)[-_]?token"
    r"|^token|secret|password|passwd|authorization"
)
FIELD = re.compile(rf"({NAMES})$", re.IGNORECASE)
PARAMETER = re.compile(rf"({NAMES}|^key|^appid|^auth|^sig|signature|credential)$", re.IGNORECASE)
HEADER = re.compile(rf"({NAMES}|(?<!idempotency)-key|token|auth|credentials?)$", re.IGNORECASE)
COOKIE = re.compile(r"sess|token|auth|sid|key|jwt", re.IGNORECASE)
PROSE = re.compile(r"[A-Za-z][a-z]{0,10}|(?!-----BEGIN)\S+ \S+ .*", re.DOTALL)


def is_secret(names: re.Pattern[str], name: str, value: Any) -> bool:
    """Outside a header the name alone is no proof: `"reset_password": "Click the link."`."""
    return isinstance(value, str) and bool(names.search(name)) and not PROSE.fullmatch(value)


def in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in headers:
        if name.lower() in ("cookie", "set-cookie"):
            pairs = (cookie.partition("=") for cookie in value.split(";"))
            yield from (secret for cookie, _, secret in pairs if is_secret(COOKIE, cookie, secret))
        elif HEADER.search(name):
            scheme, _, token = value.strip().partition(" ")
            yield token or scheme
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    user, _, password = b64decode(token).decode().partition(":")
                    yield password or user


def in_url(url: str) -> Iterator[str]:
    parts = urlsplit(url)
    yield unquote(parts.password or parts.username or "")
    yield from (
        value for name, value in parse_qsl(parts.query) if is_secret(PARAMETER, name, value)
    )


def in_body(body: Any, *, nested: bool = True) -> Iterator[str]:
    """A model's traffic is searched at the top only: deeper down, `token` is a piece of text."""
    if isinstance(body, dict):
        yield from (v for name, v in body.items() if is_secret(FIELD, name, v))
    if nested and isinstance(body, dict | list):
        for child in body.values() if isinstance(body, dict) else body:
            yield from in_body(child)


def masked(value: Any, names: re.Pattern[str] = FIELD) -> Any:
    """The request as it was stored if its credential fields held real secrets."""
    if isinstance(value, list):
        return [masked(item, names) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: MASK
        if isinstance(item, str) and names.search(name)
        else masked(item, PARAMETER if name == "query" else names)
        for name, item in value.items()
    }
