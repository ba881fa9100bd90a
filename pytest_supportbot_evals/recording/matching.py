"""When two requests count as the same."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from ..core.escapes import splice
from ..core.exact import exact_form
from ..core.personal import MASK, Found
from ..core.redaction import Redactor, map_strings
from .credentials import masked
from .protocol import normalised, pairing, tool_ids
from .store.packing import CONVERSATIONS

Request = dict[str, Any]

MOST_BYTES_REMEMBERED = 16 * 2**20

canonical_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Read(NamedTuple):
    """A request, or a part of one."""

    stored: Request  # with nothing private in it
    key: str
    personal: list[str]  # what each of its masks stands for
    parts: list[str]  # the keys of its settings and of each message
    tool_ids: Sequence[str] = ()


def identical(one: Request, other: Request) -> bool:
    """The quick test, which nearly every replayed call passes. `Matcher` is for the rest."""
    return exact_form(one) == exact_form(other)


class Matcher:
    """Each message is redacted and digested once, though every later turn sends it again."""

    def __init__(self, redactor: Redactor, ignored: Sequence[re.Pattern[str]] = ()) -> None:
        self.redactor, self.ignored = redactor, ignored
        self.known: dict[bytes, Read] = {}
        self.size, self.version = 0, redactor.version

    def comparable(self, stored: Request) -> Request:
        """Applied to recorded requests too, so a new pattern needs no new recording.

        It is given a request, or one message of it as `{"messages": [message]}`.
        """
        stored = normalised(stored)
        for pattern in self.ignored:
            stored = map_strings(stored, lambda text: pattern.sub("[ignored]", text))  # noqa: B023
        return stored

    def key(self, kind: str, request: Request) -> str:
        return kind + self.read(request).key

    def read(self, request: Request) -> Read:
        if self.version != self.redactor.version or self.size > MOST_BYTES_REMEMBERED:
            self.known, self.size, self.version = {}, 0, self.redactor.version
        body = request.get("json", request)
        names = CONVERSATIONS.intersection(body) if isinstance(body, dict) else ()
        if not (name := min((n for n in names if isinstance(body[n], list)), default=None)):
            return self.part(request)
        rest = self.part(with_field(request, name, []))
        parts = [self.part({name: [message]}) for message in body[name]]
        messages = [message for part in parts for (message,) in part.stored.values()]
        pairs = pairing([each for part in parts for each in part.tool_ids])
        keys = [rest.key, *(part.key for part in parts)]
        key = sha256("".join([*keys, pairs]).encode()).hexdigest()[:32]
        personal = [value for part in (rest, *parts) for value in part.personal]
        return Read(with_field(rest.stored, name, messages), key, personal, keys)

    def part(self, part: Request) -> Read:
        if read := self.known.get(form := exact_form(part)):
            return read
        stored = self.redactor.stored(part)
        key = sha256(canonical_json(self.comparable(stored)).encode()).hexdigest()[:32]
        has_masks = self.redactor.personal and MASK.encode() in exact_form(stored)
        personal = self.redactor.personal_values(part) if has_masks else []
        ids = [holder[field] for holder, field in tool_ids(stored)]
        read = self.known[form] = Read(stored, key, personal, [key], ids)
        self.size += len(form) + 500
        return read

    def masked_like(self, stored: Any, sent: Any) -> Any:
        """`sent`, redacted only where `stored` has a mask, which spares reading the rest."""
        if sent == stored or type(sent) is not type(stored):
            return sent
        if isinstance(sent, dict):
            return {name: self.masked_like(stored.get(name), item) for name, item in sent.items()}
        if isinstance(sent, list) and len(sent) == len(stored):
            return list(map(self.masked_like, stored, sent))
        return self.redactor.text(sent) if isinstance(sent, str) and MASK in stored else sent

    def other_forms(self, request: Request) -> Iterator[Request]:
        """How else this request may have been stored."""
        # A run with no secrets sends a stand-in where the recording had a credential.
        yield masked(request, ambiguous_too=False)
        yield masked(request, ambiguous_too=True)
        if self.redactor.personal:
            yield map_strings(request, self.as_format_1_masked)

    def as_format_1_masked(self, text: str) -> str:
        return splice(text, [(start, end, MASK) for start, end, _ in self.as_format_1_found(text)])

    def as_format_1_found(self, text: str) -> list[Found]:
        """Format 1 did not look through escapes."""
        return self.redactor.personal.as_written(text)


def with_field(request: Request, name: str, value: Any) -> Request:
    if "json" in request:
        return request | {"json": request["json"] | {name: value}}
    return request | {name: value}
