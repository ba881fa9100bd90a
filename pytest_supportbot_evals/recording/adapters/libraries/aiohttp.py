"""aiohttp from 3.12, on which LiteLLM, google-genai and other async clients send."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from ....core import internals
from ...scope import watching
from ..patching import Patches
from ..seam import Request, Route, in_turn, lower_case, route_of


def install(aiohttp: Any, patches: Patches) -> None:
    if not hasattr(aiohttp, "ClientMiddlewareType"):
        return

    def request(original: Callable[..., Any], session: Any, /, *args: Any, **options: Any) -> Any:
        """Ours is the last middleware, so it sees each redirect and what the others changed."""
        decodes, others = options.get("auto_decompress"), options.get("middlewares")
        raw = not (session.auto_decompress if decodes is None else decodes)
        others = internals.aiohttp_middlewares(session) if others is None else others
        options["middlewares"] = (*(others or ()), partial(middleware, raw=raw))
        return original(session, *args, **options)

    def timeout() -> Any:
        return aiohttp.SocketTimeoutError("Timeout on reading data from socket")

    async def middleware(sent: Any, send: Callable[..., Awaitable[Any]], *, raw: bool) -> Any:
        route = Route()
        if watching():
            body = await sent.body.as_bytes() if sent.body else b""
            headers = lower_case(sent.headers.items())
            route = route_of(Request(sent.method, str(sent.url), headers, body, timeout, raw))
            sent.headers.update(route.headers)
        if route.answer:
            status, headers, chunks = route.answer
            response = internals.aiohttp_response(sent, status, headers)
            response.content = Body(in_turn(chunks), lambda: None)
            return response
        with route.sending():
            response = await send(sent)
        if exchange := route.exchange:
            exchange.began(response.status, response.headers.items())
            inner = response.content
            response.content = Body(exchange.atee(inner.iter_any()), exchange.closed, inner.at_eof)
        return response

    class Body(internals.aiohttp_pulling_reader(aiohttp)):  # type: ignore[misc]
        def __init__(
            self,
            chunks: AsyncIterator[bytes],
            on_close: Callable[[], None],
            drained: Callable[[], bool] = bool,
        ) -> None:
            super().__init__(asyncio.get_running_loop())
            self.chunks, self.on_close, self.drained = chunks, on_close, drained

        async def pull(self) -> None:
            if (chunk := await anext(self.chunks, None)) is None:
                self.feed_eof()
                return
            self.feed_data(chunk)
            if self.drained():
                await self.pull()

        def set_exception(self, *args: Any, **kwargs: Any) -> None:
            """How aiohttp tells a body that its response was released."""
            self.on_close()
            super().set_exception(*args, **kwargs)

    patches.wrap(aiohttp.ClientSession, internals.AIOHTTP_REQUEST, request)
