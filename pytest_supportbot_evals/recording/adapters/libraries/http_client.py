"""The standard library's http.client, on which urllib sends."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ....core.internals import tunnelled_address
from ...scope import watching
from ..patching import Patches
from ..seam import CHUNK, Request, Route, lower_case, route_of, whole_body

if TYPE_CHECKING:
    from http.client import HTTPResponse

    from ...exchange import Exchange


def install(http_client: Any, patches: Patches) -> None:
    patches.wrap(http_client.HTTPConnection, "request", request)
    patches.wrap(http_client.HTTPConnection, "getresponse", getresponse)


def request(
    original: Callable[..., None],
    connection: Any,
    method: str,
    url: str,
    body: Any = None,
    headers: Any = None,
    **options: Any,
) -> None:
    route, headers = Route(), headers or {}
    if watching():
        body = None if body is None else whole_body(body, "latin-1")
        scheme = "https" if connection.default_port == 443 else "http"
        target = absolute(url, scheme, *tunnelled_address(connection))
        sent = lower_case(headers.items())
        route = route_of(Request(method, target, sent, body or b"", timed_out, raw=True))
        headers = with_headers(headers, route.headers)
        connection.eval_route = route, method
    if not route.answer:
        with route.sending():
            original(connection, method, url, body, headers, **options)


def getresponse(original: Callable[..., Any], connection: Any) -> Any:
    route, method = vars(connection).pop("eval_route", (None, None))
    if route and route.answer:
        status, headers, chunks = route.answer
        return response_of(method, status, None, headers.items(), chunks)
    if not (route and (exchange := route.exchange)):
        return original(connection)
    with route.sending():
        inner = original(connection)
    return teed(exchange, method, inner, inner.getheaders(), arriving(inner))


def timed_out() -> Exception:
    return TimeoutError("timed out")


def absolute(url: str, scheme: str, host: str, port: int | None) -> str:
    """A request to a proxy has the whole URL already."""
    if url.startswith(("http://", "https://")):
        return url
    host = f"[{host.strip('[]')}]" if ":" in host else host
    usual = port in (None, 443 if scheme == "https" else 80)
    return f"{scheme}://{host}{'' if usual else f':{port}'}{url or '/'}"


def with_headers(headers: Any, changed: dict[str, str]) -> Any:
    if not changed:
        return headers
    return {name: value for name, value in headers.items() if name.lower() not in changed} | changed


def arriving(inner: HTTPResponse) -> Iterator[bytes]:
    """The body as it comes, without waiting for a buffer to fill."""
    from http.client import IncompleteRead

    yield from iter(lambda: inner.read1(CHUNK), b"")
    if inner.length:
        raise IncompleteRead(b"", inner.length)


def teed(
    exchange: Exchange,
    method: str,
    inner: Any,
    headers: Iterable[tuple[str, str]],
    chunks: Iterator[bytes],
) -> HTTPResponse:
    headers = list(headers)
    exchange.began(inner.status, headers)
    chunks = exchange.tee(chunks)

    def close() -> None:
        # A reader that knows the length stops there, and never sees the body end.
        if exchange.has_whole_body():
            next(chunks, None)
        exchange.closed()
        inner.close()

    return response_of(method, inner.status, inner.reason, headers, chunks, close)


def response_of(
    method: str,
    status: int,
    reason: str | None,
    headers: Iterable[tuple[str, str]],
    chunks: Iterator[bytes],
    on_close: Callable[[], None] = lambda: None,
) -> HTTPResponse:
    """A real response object, which parses these parts as if they came from a socket."""
    from http.client import HTTPResponse, responses

    lines = [f"HTTP/1.1 {status} {reason or responses.get(status, '')}"]
    lines += [f"{name}: {value}" for name, value in headers]
    if not any(line.lower().startswith("content-length:") for line in lines):
        # In chunks, so that a stream's events are handed on as they come.
        lines = [line for line in lines if not line.lower().startswith("transfer-encoding:")]
        lines.append("Transfer-Encoding: chunked")
        chunks = chain((b"%x\r\n%b\r\n" % (len(c), c) for c in chunks if c), [b"0\r\n\r\n"])
    head = "\r\n".join([*lines, "", ""]).encode("latin-1", errors="replace")
    wire = io.BufferedReader(Wire(chain([head], chunks), on_close))
    socket: Any = SimpleNamespace(makefile=lambda mode: wire)
    response = HTTPResponse(socket, method=method)
    response.begin()
    return response


class Wire(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes], on_close: Callable[[], None]) -> None:
        self.chunks, self.on_close = chunks, on_close
        self.unread = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self.unread.readinto(buffer)):
            if (chunk := next(self.chunks, None)) is None:
                break
            self.unread = io.BytesIO(chunk)
        return count

    def close(self) -> None:
        if not self.closed:
            super().close()
            self.on_close()
