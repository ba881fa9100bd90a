"""The adapter for requests."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from http.client import responses
from typing import Any

from ...exchange import Exchange, sending, session_for
from ..patching import Patches

CHUNK = 2**16


def install(adapters: Any, patches: Patches) -> None:
    patches.wrap(adapters.HTTPAdapter, "send", send)


class Body(io.RawIOBase):
    """Stands in for urllib3's response, which is what requests reads a body from."""

    def __init__(self, chunks: Iterator[bytes], inner: Any, on_close: Callable[[], None]) -> None:
        self.chunks, self.inner, self.on_close = chunks, inner, on_close
        self.unread = io.BytesIO()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self.unread.readinto(buffer)):
            if (chunk := next(self.chunks, None)) is None:
                break
            self.unread = io.BytesIO(chunk)
        return count

    def read(self, amt: int | None = -1, decode_content: bool = True) -> bytes:
        return super().read(-1 if amt is None else amt) or b""

    def stream(self, amt: int | None = None, decode_content: bool = True) -> Iterator[bytes]:
        return iter(lambda: self.read(amt or CHUNK), b"")

    def close(self) -> None:
        self.on_close()
        self.inner.close()


def send(
    original: Callable[..., Any], adapter: Any, request: Any, *args: Any, **kwargs: Any
) -> Any:
    headers = [(name, text(value)) for name, value in request.headers.items()]
    if not (session := session_for(request.url, headers)):
        with sending(None):
            return original(adapter, request, *args, **kwargs)
    if not isinstance(request.body, str | bytes | None):  # a file or generator is read only once
        request.body = b"".join(map(binary, chunks_of(request.body)))
    kind = text(request.headers.get("content-type", ""))
    exchange = Exchange(session, request.method, request.url, kind, binary(request.body or b""))
    if not exchange.call.live:
        from urllib3 import HTTPResponse

        status, stored_headers, chunks = exchange.stored()
        head = HTTPResponse(headers=stored_headers, status=status, reason=responses.get(status))
        return adapter.build_response(request, Body(chunks, head, lambda: None))
    with sending(exchange):
        response = original(adapter, request, *args, **kwargs)
    inner = response.raw
    exchange.began(response.status_code, inner.headers.items())
    chunks = exchange.tee(arriving(inner))
    response.raw = Body(chunks, inner, exchange.closed)
    return response


def arriving(inner: Any) -> Iterator[bytes]:
    """The decoded body as it comes, without waiting for a buffer to fill."""
    return iter(lambda: inner.read1(CHUNK, decode_content=True), b"")


def chunks_of(body: Any) -> Any:
    return [body.read()] if hasattr(body, "read") else body


def binary(part: str | bytes) -> bytes:
    return part.encode() if isinstance(part, str) else part


def text(value: str | bytes) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else value
