"""Where credentials travel in requests and responses."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ..core.personal import MASK
from ..core.secrets import Secret, in_address

CREDENTIAL_NAME = re.compile(
    r"((api|access|secret|private|subscription|license)[-_]?key|secret|passw(or)?d|authorization"
    r"|(access|refresh|id|auth|authorization|api|session|security|bearer|private)[-_]?token)$",
    re.IGNORECASE,
)
# These name tickets, pages and files as often as they name credentials, so the value decides.
AMBIGUOUS_NAME = re.compile(
    r"(^key|(?<!page)(?<!page_)token|^appid|^auth|^sig|signature|credential)$", re.IGNORECASE
)
KEY_LIKE = re.compile(r"(sk|pk|key|tok|token|secret)[-_].+|AIza.+|.*secret.*", re.IGNORECASE)
RANDOM_LOOKING = re.compile(r"(?=.*\d)\S{16,}|\S{32,}")
PROSE = re.compile(
    r"[A-Za-z][a-z]{0,10}|(?!-----BEGIN|(?i:bearer|basic|token) \S+$)\S+ .*", re.DOTALL
)

HEADER = re.compile(r"((?<!idempotency)-key|token|auth|credentials?)$", re.IGNORECASE)
COOKIE = re.compile(r"sess|token|auth|sid|key|jwt", re.IGNORECASE)
MULTIPART_FIELD = re.compile(r'; name="([^"]+)"\r\n\r\n([^\r]*)')
# In a model's traffic these hold the conversation, where `token` is a piece of text.
CONVERSATION = {
    "messages",
    "input",
    "contents",
    "state",
    "questions",
    "choices",
    "output",
    "content",
}


def is_secret(name: str, value: Any, *, in_query: bool = False) -> bool:
    """Outside a header the name alone is no proof: `"reset_password": "Click the link."`."""
    if not isinstance(value, str):
        return False
    if CREDENTIAL_NAME.search(name):
        return not PROSE.fullmatch(value)
    if not AMBIGUOUS_NAME.search(name):
        return False
    names_a_record = name.lower() in ("key", "signature") and not in_query
    return bool(
        KEY_LIKE.fullmatch(value) or (RANDOM_LOOKING.fullmatch(value) and not names_a_record)
    )


def in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, value in headers:
        if name.lower() in ("cookie", "set-cookie"):
            for cookie, _, secret in (part.partition("=") for part in value.split(";")):
                if COOKIE.search(cookie) and not PROSE.fullmatch(secret):
                    yield secret
        elif CREDENTIAL_NAME.search(name) or HEADER.search(name):
            yield from without_scheme(value)


def without_scheme(value: str) -> Iterator[str]:
    scheme, _, token = value.strip().partition(" ")
    yield token or scheme
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = b64decode(token).decode().partition(":")
            yield password or user


def in_url(url: str) -> Iterator[Secret]:
    parts = urlsplit(url)
    yield from in_address(url)
    yield unquote(parts.password or parts.username or "")
    yield from (v for name, v in parse_qsl(parts.query) if is_secret(name, v, in_query=True))


def in_body(body: Any, *, of_model: bool = False) -> Iterator[Secret]:
    if isinstance(body, str):
        body = [dict([field]) for field in MULTIPART_FIELD.findall(body)]
    for name, value in body.items() if isinstance(body, dict) else ():
        if is_secret(name, value):
            yield from without_scheme(value) if "authorization" in name.lower() else [value]
        elif isinstance(value, str) and not of_model:
            yield from in_address(value)
        elif isinstance(value, dict | list) and not (of_model and name in CONVERSATION):
            yield from in_body(value)
    for item in body if isinstance(body, list) else ():
        if isinstance(item, dict | list):
            yield from in_body(item)
        elif isinstance(item, str) and not of_model:
            yield from in_address(item)


def masked(value: Any, *, ambiguous_too: bool) -> Any:
    """The request as it was stored if its credential fields held real secrets."""
    if isinstance(value, list):
        return [masked(item, ambiguous_too=ambiguous_too) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: MASK
        if isinstance(item, str)
        and (CREDENTIAL_NAME.search(name) or (ambiguous_too and AMBIGUOUS_NAME.search(name)))
        else masked(item, ambiguous_too=ambiguous_too)
        for name, item in value.items()
    }
