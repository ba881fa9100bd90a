"""The adapter for httpx and httpx2, on which the openai, anthropic and google-genai SDKs send."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from ..exchange import Exchange, session_for
from ..scope import let_through
from ..session import RecordingSession
from .patching import Patches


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
        if not (session := session_for(str(request.url), request.headers.multi_items())):
            with let_through():
                return original(transport, request)
        exchange = start(session, request, request.read())
        with exchange.watching(), let_through():
            inner = original(transport, request) if exchange.call.live else None
        return respond(exchange, inner)

    async def handle_async(original: Callable[..., Any], transport: Any, request: Any) -> Any:
        if not (session := session_for(str(request.url), request.headers.multi_items())):
            with let_through():
                return await original(transport, request)
        exchange = start(session, request, await request.aread())
        with exchange.watching(), let_through():
            inner = await original(transport, request) if exchange.call.live else None
        return respond(exchange, inner)

    patches.wrap(httpx.HTTPTransport, "handle_request", handle)
    patches.wrap(httpx.AsyncHTTPTransport, "handle_async_request", handle_async)


def start(session: RecordingSession, request: Any, content: bytes) -> Exchange:
    kind = request.headers.get("content-type", "")
    return Exchange(session, request.method, str(request.url), kind, content)


def keep_genai_on_httpx(api_client: Any, patches: Patches) -> None:
    """Its async client switches to aiohttp, which is not recorded, whenever that is installed."""
    patches.set(api_client, "has_aiohttp", False)
