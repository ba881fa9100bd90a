"""One HTTP request that is recorded or replayed, whichever library carries it."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING
from weakref import WeakSet

from ..core.errors import EvalError, ModelError
from ..core.limits import MAX_REPLY_BYTES, REPLY_TOO_LARGE
from ..providers.reply import NoAnswer, Reply
from ..providers.streams import ended
from ..providers.wire_format import billed
from . import credentials
from .bodies import Json, parameters, response_body, response_bytes
from .protocol import MCP_HANDSHAKE, MCP_SESSION, is_json_rpc, is_mcp, with_rpc_id
from .scope import let_through

if TYPE_CHECKING:
    from .adapters.seam import Answer
    from .call import Call
    from .outgoing import Outgoing
    from .session import RecordingSession

KEPT_HEADERS = {"content-type", "location", "link", "etag", "content-disposition"}
# From a tool's own service these are outages. Any other status, such as 404, is its answer.
NO_ANSWER = {401, 407, 408, 429}
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Exchange:
    """If `call.live`, an adapter reports the response as it comes; if not, it builds `stored`."""

    def __init__(self, session: RecordingSession, sent: Outgoing, **options: bool) -> None:
        self.session, self.sent = session, sent
        self.address, self.api = sent.target.address, sent.api
        self.learn = session.run.redactor.learn_all
        self.status, self.received = 0, bytearray()
        server = sent.target.host, sent.target.port
        self.call = session.begin("http", sent.stored, model=sent.model, server=server, **options)

    def stored(self) -> Answer:
        def read(response: Json) -> Reply | None:
            self.status, self.headers = int(response["status"]), dict(response["headers"])
            self.received += response_bytes(response)
            return self.read_model_reply(response) if self.api and self.status < 300 else None

        self.call.replay(read)
        content = bytes(self.received)
        if is_json_rpc(self.sent.content) and "id" in self.sent.content:
            content = with_rpc_id(content, self.sent.content["id"])
        if self.sent.request.raw and self.call.response.get("gzip"):
            content, self.headers["content-encoding"] = gzip.compress(content), "gzip"
        return self.status, self.headers, self.stored_chunks(content)

    def stored_chunks(self, content: bytes) -> Iterator[bytes]:
        yield content
        if self.call.response.get("closed_early"):
            message = (
                f"The response from {self.address} was closed early when it was recorded, and is "
                f"now read further. Record it again:\n  {self.session.command('rerecord')}"
            )
            raise self.session.blocked_by(EvalError(message, reason="not recorded"))

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except GeneratorExit:  # the application has read enough
            raise
        except BaseException as problem:
            name = type(problem).__name__
            if self.api and (self.status or "Timeout" in name or "Cancel" in name):
                self.session.run.budget.unseen.add("a model call that broke off")
            if isinstance(problem, Exception):
                self.fail("connection failed", f"{name}: {problem}")
            raise

    @contextmanager
    def sending(self) -> Iterator[None]:
        with self.noting_failure(), let_through():
            yield

    def began(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        headers = list(headers)
        self.learn(credentials.in_headers(headers))
        given = {name.lower(): value for name, value in headers}
        self.status, self.length = status, given.get("content-length")
        self.has_session = MCP_SESSION in given or MCP_SESSION in self.sent.request.headers
        self.encoding = given.get("content-encoding", "").lower() if self.sent.request.raw else ""
        kept = {*KEPT_HEADERS, *map(str.lower, self.session.settings.headers)}
        if self.sent.request.method == "HEAD":
            kept.add("content-length")
            self.length = "0"
        self.headers = {name: value for name, value in given.items() if name in kept}
        self.learn(credentials.in_url(self.headers.get("location", "")))
        self.call.on_abandon = self.closed

    def has_whole_body(self) -> bool:
        return self.length == str(len(self.received))

    def add(self, chunk: bytes) -> bytes:
        self.received += chunk
        if len(self.received) > MAX_REPLY_BYTES:
            self.fail("reply too large", REPLY_TOO_LARGE)
            raise self.session.blocked_by(self.call.error or EvalError(REPLY_TOO_LARGE))
        return chunk

    def tee(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        with self.noting_failure():
            yield from map(self.add, chunks)
        self.closed(early=False)

    async def atee(self, chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        with self.noting_failure():
            async for chunk in chunks:
                yield self.add(chunk)
        self.closed(early=False)

    def decoded_body(self) -> bytes:
        content, self.received = bytes(self.received), bytearray()
        if self.encoding not in ("gzip", "deflate"):
            return content
        with self.noting_failure():
            content = zlib.decompressobj(GZIP_OR_ZLIB).decompress(content, MAX_REPLY_BYTES + 1)
        return self.add(content)

    def closed(self, *, early: bool = True) -> None:
        if self.call.finished:
            return
        content = self.decoded_body()
        kind = self.headers.get("content-type", "")
        body = response_body(content, kind, from_model=bool(self.api))
        response: Json = {"status": self.status, "headers": self.headers, **body}
        if self.encoding == "gzip" and "accept-encoding" not in self.sent.request.headers:
            response["gzip"] = True  # a stored file, which the application unpacks itself
        if early and not ended(response.get("lines", ())):
            response["closed_early"] = True
        if "x-www-form-urlencoded" in kind:
            self.learn(credentials.in_body(parameters(body.get("text", ""))))
        elif "text" in body:
            with suppress(ValueError, RecursionError):
                self.learn(credentials.in_body(json.loads(body["text"])))
        self.learn(credentials.in_body(body.get("json"), of_model=True))
        redirected = "location" in self.headers and 300 <= self.status < 400
        if not redirected and (
            self.status >= (300 if self.api else 500) or self.status in NO_ANSWER
        ):
            said = self.session.run.redactor.text(content[:4000].decode(errors="replace"))
            self.fail(f"error {self.status}", f"HTTP {self.status}: {said[:500]}")
        elif self.api and self.status < 300:
            self.finish_model_call(response)
        else:
            # The next live call needs a real session, so `record` opens one again.
            opens_session = self.has_session and is_mcp(self.sent.content)
            self.call.ask_again = opens_session and self.sent.content.get("method") in MCP_HANDSHAKE
            self.call.finish(response)

    def finish_model_call(self, response: Json) -> None:
        try:
            reply = self.read_model_reply(response)
        except NoAnswer as problem:
            self.session.run.budget.spend(billed(response.get("json")) or 0)
            self.fail("gave no answer", f"{problem}: {problem.error or ''}"[:500])
        else:
            listed_as = (self.call.model or "", self.address)
            self.call.finish(response, reply, listed_as=listed_as)

    def read_model_reply(self, response: Json) -> Reply:
        assert self.api is not None
        if "text" in response or "base64" in response:  # format 1 kept some providers' bytes unread
            kind = response["headers"].get("content-type", "")
            response = response | response_body(response_bytes(response), kind, from_model=True)
        body, lines = response.get("json", response.get("text")), response.get("lines", ())
        return self.api.read_response(body, lines, closed_early="closed_early" in response)

    def fail(self, reason: str, message: str) -> None:
        if not self.call.finished:
            reason = f"{'provider' if self.api else 'service'} {reason}"
            self.call.fail(ModelError(f"{self.address}: {message}", reason=reason))


class OwnServerExchange(Exchange):
    """A model request to a server in this process: a fake model, or a bot that speaks that API."""

    def __init__(self, session: RecordingSession, sent: Outgoing) -> None:
        super().__init__(session, sent, live=True)
        to_own_servers.add(self.call)

    def finish_model_call(self, response: Json) -> None:
        later = self.session.calls[self.session.calls.index(self.call) :]
        if any(call.model and call not in to_own_servers for call in later):
            self.leave_out()  # the calls behind it are the ones that count
        else:
            super().finish_model_call(response)

    def fail(self, reason: str, message: str) -> None:
        self.leave_out()  # the application failed, not a provider

    def leave_out(self) -> None:
        self.call.enclosed = self.call.finished = True


to_own_servers: WeakSet[Call] = WeakSet()
