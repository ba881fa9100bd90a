"""httpx and httpx2, on which the openai, anthropic and google-genai SDKs send."""

from __future__ import annotations

import threading
from collections.abc import AsyncIterator, Callable, Iterator
from typing import TYPE_CHECKING, Any

from ...scope import ROW_THREAD, watching
from ..patching import Patches
from ..seam import Answer, Request, Route, route_of

if TYPE_CHECKING:
    from ...exchange import Exchange


def install(httpx: Any, patches: Patches) -> None:
    """The classes are made for each package, because each accepts only its own."""

    class Body(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
        """A second iteration goes on where the first stopped, which SDKs use to drain it."""

        def __init__(self, chunks: Iterator[bytes]) -> None:
            self.chunks = chunks

        def __iter__(self) -> Iterator[bytes]:
            while (chunk := next(self.chunks, None)) is not None:
                yield chunk

        async def __aiter__(self) -> AsyncIterator[bytes]:
            for chunk in self.chunks:
                yield chunk

    class LiveBody(Body):
        def __init__(self, exchange: Exchange, inner: Any) -> None:
            super().__init__(exchange.tee(inner.iter_bytes()))
            self.exchange, self.inner = exchange, inner
            self.async_chunks = inner.aiter_bytes()

        def __aiter__(self) -> AsyncIterator[bytes]:
            return self.exchange.atee(self.async_chunks)

        def close(self) -> None:
            self.exchange.closed()
            self.inner.close()

        async def aclose(self) -> None:
            self.exchange.closed()
            await self.inner.aclose()

    def route_for(request: Any, body: bytes) -> Route:
        def timeout() -> Any:
            return httpx.ReadTimeout("timed out", request=request)

        headers = dict(request.headers.multi_items())
        route = route_of(Request(request.method, str(request.url), headers, body, timeout))
        if route.headers:
            request.headers.update(route.headers)
        return route

    def answered(answer: Answer) -> Any:
        status, headers, chunks = answer
        return httpx.Response(status, headers=headers, stream=Body(chunks))

    def teed(exchange: Exchange, inner: Any) -> Any:
        exchange.began(inner.status_code, inner.headers.multi_items())
        passed_on = inner.headers.copy()
        if passed_on.pop("content-encoding", None):  # the body is handed on decoded
            passed_on.pop("content-length", None)
        stream = LiveBody(exchange, inner)
        return httpx.Response(
            inner.status_code, headers=passed_on, stream=stream, extensions=inner.extensions
        )

    def handle(original: Callable[..., Any], transport: Any, request: Any) -> Any:
        route = route_for(request, request.read()) if watching() else Route()
        if route.answer:
            return answered(route.answer)
        with route.sending():
            inner = original(transport, request)
        return teed(route.exchange, inner) if route.exchange else inner

    async def handle_async(original: Callable[..., Any], transport: Any, request: Any) -> Any:
        route = route_for(request, await request.aread()) if watching() else Route()
        if route.answer:
            return answered(route.answer)
        if threading.current_thread().name == ROW_THREAD and "upgrade" not in request.headers:
            # Each sync row runs its own loop, and no other loop could use the connection.
            request.headers["connection"] = "close"
        with route.sending():
            inner = await original(transport, request)
        return teed(route.exchange, inner) if route.exchange else inner

    patches.wrap(httpx.HTTPTransport, "handle_request", handle)
    patches.wrap(httpx.AsyncHTTPTransport, "handle_async_request", handle_async)
