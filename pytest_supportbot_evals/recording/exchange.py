"""One HTTP request and its response, whichever library carries them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from urllib.parse import unquote, urlsplit

from ..core.errors import EvalError, ModelError
from ..core.limits import MAX_REPLY_BYTES, REPLY_TOO_LARGE
from ..providers.formats import recognise
from ..providers.reply import NoAnswer, Reply
from ..providers.streams import ended
from ..providers.wire_format import WireFormat, billed
from . import credentials
from .addresses import is_loopback
from .bodies import Json, parameters, request_body, response_body, response_bytes
from .scope import current, let_through, nearest_scope, open_scopes, unhooked
from .session import RecordingSession

Headers = Iterable[tuple[str, str]]

KEPT_HEADERS = {"content-type", "location", "link", "etag", "content-disposition"}
# From a tool's own service these are outages. Any other status, such as 404, is its answer.
NO_ANSWER = {401, 407, 408, 429}


def session_for(url: str, headers: Headers) -> RecordingSession | None:
    """The session that a request belongs on, or None for one that is no concern of ours."""
    if unhooked.get() or not (nearest := nearest_scope()):
        return None
    session, parts = nearest.session, urlsplit(url)
    session.run.redactor.learn_all([*credentials.in_url(url), *credentials.in_headers(headers)])
    if session.at_import and not recognise(parts.path, {"model": ""}):
        return None
    port = parts.port or (443 if parts.scheme == "https" else 80)
    if session.run.passthrough.allows(parts.hostname or "", port):
        return None
    if nearest in open_scopes and current() is None:
        message = (
            f"A request to {parts.hostname} came from a thread that serves several rows, so it "
            "has no cassette. Run with --eval-concurrency=1."
        )
        raise session.blocked_by(EvalError(message, reason="call from a shared thread"))
    return session


@contextmanager
def sending(exchange: Exchange | None) -> Iterator[bool]:
    """Around the library's own sending. Gives whether the request is to go out."""
    with exchange.watching() if exchange else nullcontext(), let_through():
        yield not exchange or exchange.call.live


class Exchange:
    """If `call.live`, an adapter reports the response as it comes; if not, it builds `stored`."""

    def __init__(
        self, session: RecordingSession, method: str, url: str, content_type: str, content: bytes
    ) -> None:
        self.session, parts = session, urlsplit(url)
        self.learn = session.run.redactor.learn_all
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        request: Json = {"method": method}
        if not is_loopback(parts.hostname or ""):
            request["host"] = parts.netloc.rpartition("@")[2]
        request["path"] = unquote(parts.path, errors="backslashreplace")
        if parts.query:
            request["query"] = parameters(parts.query)
        request |= request_body(content, content_type)
        self.api: WireFormat | None
        self.api, model = recognise(request["path"], request.get("json")) or (None, None)
        sent = request.get("json", request.get("form", request.get("text")))
        self.learn(credentials.in_body(sent, of_model=bool(model)))
        self.received = bytearray()
        self.call = session.begin("http", request, model=model)

    def stored(self) -> tuple[int, dict[str, str], Iterator[bytes]]:
        def read(response: Json) -> Reply | None:
            self.status, self.headers = int(response["status"]), dict(response["headers"])
            self.received += response_bytes(response)
            return self.read_model_reply(response) if self.api and self.status < 300 else None

        self.call.replay(read)
        return self.status, self.headers, self.stored_chunks()

    def stored_chunks(self) -> Iterator[bytes]:
        yield bytes(self.received)
        if self.call.response.get("closed_early"):
            message = (
                f"The response from {self.address} was closed early when it was recorded, and is "
                f"now read further. Record it anew:\n  {self.session.command('rerecord')}"
            )
            raise self.session.blocked_by(EvalError(message, reason="not recorded"))

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            yield
        except Exception as problem:
            self.fail("connection failed", f"{type(problem).__name__}: {problem}")
            raise

    def began(self, status: int, headers: Headers) -> None:
        headers = list(headers)
        self.learn(credentials.in_headers(headers))
        self.status = status
        kept = {*KEPT_HEADERS, *map(str.lower, self.session.settings.headers)}
        self.headers = {name.lower(): value for name, value in headers if name.lower() in kept}
        self.learn(credentials.in_url(self.headers.get("location", "")))
        self.call.on_abandon = self.closed

    def add(self, chunk: bytes) -> bytes:
        self.received += chunk
        if len(self.received) > MAX_REPLY_BYTES:
            self.fail("reply too large", REPLY_TOO_LARGE)
            assert self.call.error is not None
            raise self.session.blocked_by(self.call.error)
        return chunk

    def tee(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        with self.watching():
            yield from map(self.add, chunks)
        self.closed(early=False)

    def closed(self, *, early: bool = True) -> None:
        if self.call.finished:
            return
        content, self.received = bytes(self.received), bytearray()
        kind = self.headers.get("content-type", "")
        body = response_body(content, kind, from_model=bool(self.api))
        response: Json = {"status": self.status, "headers": self.headers, **body}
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
