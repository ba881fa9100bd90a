"""All that the adapter of an HTTP library needs.

route = route_of(Request(...)) if watching() else Route()
if route.answer:
    return a response built from its status, headers and chunks
set route.headers on the request
with route.sending():
    response = send the request
if route.exchange:
    tell it the response: `began`, then `tee` or `atee`, and `closed`
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

from ..scope import let_through, watching

if TYPE_CHECKING:
    from ..exchange import Exchange

CHUNK = 2**16
Answer = tuple[int, dict[str, str], Iterator[bytes]]


class Request(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]  # with names in lower case
    body: bytes
    timeout: Callable[[], Exception]  # makes the library's own error for a reply that never came
    raw: bool = False  # the adapter handles bodies as they are sent, so perhaps compressed


class Route:
    """What becomes of a request. By default it goes out, and is no concern of ours."""

    def __init__(
        self,
        answer: Answer | None = None,
        exchange: Exchange | None = None,
        headers: dict[str, str] | None = None,
        *,
        guarded: bool = False,
    ) -> None:
        self.answer, self.exchange, self.headers = answer, exchange, headers or {}
        self.guarded = guarded  # it cannot be recorded, so the network guard decides

    def sending(self) -> AbstractContextManager[None]:
        if self.guarded:
            return nullcontext()
        return self.exchange.sending() if self.exchange else let_through()


def route_of(request: Request) -> Route:
    from ..routing import choose_route  # not before the first request: it loads the recorder

    scope = watching()
    return choose_route(scope, request) if scope else Route()


def lower_case(headers: Iterable[tuple[Any, Any]]) -> dict[str, str]:
    return {text(name).lower(): text(value) for name, value in headers}


def text(value: Any) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def whole_body(body: Any, encoding: str = "utf-8") -> bytes:
    """Text, bytes, a file or an iterable of chunks. The last two can be read only once."""
    body = body.read() if hasattr(body, "read") else body
    if isinstance(body, str):
        return body.encode(encoding)
    if isinstance(body, bytes | bytearray | memoryview | None):
        return bytes(body or b"")
    return b"".join(whole_body(chunk, encoding) for chunk in body)


async def in_turn(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk
