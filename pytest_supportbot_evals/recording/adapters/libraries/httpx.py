"""The adapter for httpx and httpx2, on which the openai, anthropic and google-genai SDKs send."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from ...exchange import Exchange, sending, session_for
from ..patching import Patches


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

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with self.exchange.watching():
                async for chunk in self.async_chunks:
                    yield self.exchange.add(chunk)
            self.exchange.closed(early=False)

        def close(self) -> None:
            self.exchange.closed()
            self.inner.close()

        async def aclose(self) -> None:
            self.exchange.closed()
            await self.inner.aclose()

    def respond(exchange: Exchange, inner: Any) -> Any:
        if inner is None:
            status, headers, chunks = exchange.stored()
            return httpx.Response(status, headers=headers, stream=Body(chunks))
        exchange.began(inner.status_code, inner.headers.multi_items())
        passed_on = inner.headers.copy()
        if passed_on.pop("content-encoding", None):  # the body is handed on decoded
            passed_on.pop("content-length", None)
        stream = LiveBody(exchange, inner)
        return httpx.Response(
            inner.status_code, headers=passed_on, stream=stream, extensions=inner.extensions
        )

    def handle(original: Callable[..., Any], transport: Any, request: Any) -> Any:
        session = session_for(url := str(request.url), request.headers.multi_items())
        exchange = start(session, url, request, request.read()) if session else None
        with sending(exchange) as live:
            inner = original(transport, request) if live else None
        return respond(exchange, inner) if exchange else inner

    async def handle_async(original: Callable[..., Any], transport: Any, request: Any) -> Any:
        session = session_for(url := str(request.url), request.headers.multi_items())
        exchange = start(session, url, request, await request.aread()) if session else None
        with sending(exchange) as live:
            inner = await original(transport, request) if live else None
        return respond(exchange, inner) if exchange else inner

    patches.wrap(httpx.HTTPTransport, "handle_request", handle)
    patches.wrap(httpx.AsyncHTTPTransport, "handle_async_request", handle_async)


def start(session: Any, url: str, request: Any, body: bytes) -> Exchange:
    return Exchange(session, request.method, url, request.headers.get("content-type", ""), body)
