"""lm15, the HTTP client that DSPy brings for its default engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....core import internals
from ...scope import watching
from ..patching import Patches
from ..seam import Request, Route, in_turn, lower_case, route_of


def install(_: Any, patches: Patches) -> None:
    lm15 = internals.dspy_transports()

    def timeout() -> Any:
        return lm15.ReadTimeout("read timed out")

    def route_for(sent: Any) -> Route:
        if not watching():
            return Route()
        headers = lower_case(sent.headers)
        route = route_of(Request(sent.method, sent.url, headers, sent.body, timeout))
        sent.headers = [*sent.headers, *route.headers.items()]
        return route

    def stream(original: Callable[..., Any], transport: Any, sent: Any) -> Any:
        route = route_for(sent)
        if route.answer:
            status, headers, chunks = route.answer
            return response(lm15.TransportResponse, status, headers.items(), chunks, bool)
        with route.sending():
            inner = original(transport, sent)
        if not (exchange := route.exchange):
            return inner
        exchange.began(inner.status, inner.headers)

        def release(consumed: bool) -> None:
            exchange.closed()
            inner.close()

        return response(type(inner), inner.status, inner.headers, exchange.tee(inner), release)

    async def stream_async(original: Callable[..., Any], transport: Any, sent: Any) -> Any:
        async def release(consumed: bool) -> None:
            if route.exchange:
                route.exchange.closed()
                await inner.aclose()

        route, kind = route_for(sent), lm15.AsyncTransportResponse
        if route.answer:
            status, headers, chunks = route.answer
            return response(kind, status, headers.items(), in_turn(chunks), release)
        with route.sending():
            inner = await original(transport, sent)
        if not (exchange := route.exchange):
            return inner
        exchange.began(inner.status, inner.headers)
        return response(kind, inner.status, inner.headers, exchange.atee(inner), release)

    patches.wrap(lm15.StdlibTransport, "stream", stream)
    patches.wrap(lm15.StdlibAsyncTransport, internals.DSPY_ASYNC_STREAM, stream_async)


def response(kind: Any, status: int, headers: Any, chunks: Any, release: Any) -> Any:
    head = {"status": status, "reason": "", "headers": list(headers), "http_version": "HTTP/1.1"}
    return kind(**head, chunks=chunks, release=release)
