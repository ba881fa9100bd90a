"""Sending one request to a model, with retries under a total deadline."""

from __future__ import annotations

import atexit
import json
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from ssl import PROTOCOL_TLS_CLIENT, SSLContext
from typing import Any
from urllib.parse import urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential, wait_random

from ..core.limits import MAX_REPLY_BYTES, REPLY_TOO_LARGE
from ..core.settings import Settings
from ..providers.fields import Json, section
from ..providers.formats import CHAT
from ..providers.reply import NoAnswer, Reply
from ..providers.wire_format import WireFormat, billed
from ..recording.addresses import is_loopback
from .failures import Failure, Health, http_failure
from .routes import Route

BACKOFF = wait_exponential(multiplier=0.25, max=20) + wait_random(0, 0.25)

# One client for each call in flight: a shared pool rescans all its connections on every request.
idle_clients: dict[bool, list[httpx.Client]] = {True: [], False: []}
tls_lock = threading.Lock()


class Sender:
    """One call. `before_attempt` may refuse to spend more; `wasted` hears of billed failures."""

    def __init__(
        self,
        route: Route,
        settings: Settings,
        health: Health,
        before_attempt: Callable[[], None],
        wasted: Callable[[float], None],
    ) -> None:
        self.route, self.settings, self.health = route, settings, health
        self.before_attempt, self.wasted = before_attempt, wasted
        self.started = self.attempt_started = time.monotonic()

    def send(self, api: WireFormat, request: Json, optional: Collection[str] = ()) -> Reply:
        """A parameter in `optional` is dropped if it is refused."""
        payload = {**request, "model": self.route.model}
        if self.route.provider == "OpenAI" and "max_tokens" in payload:
            payload["max_completion_tokens"] = payload.pop("max_tokens")
        if self.route.provider in ("OpenAI", "Ollama"):
            payload.pop("provider", None)
        if self.route.provider == "OpenRouter" and api is CHAT and not optional:
            # Otherwise a provider that lacks a parameter under test drops it in silence.
            payload.setdefault("provider", {"require_parameters": True})
        retrying = Retrying(
            retry=retry_if_exception(lambda e: isinstance(e, Failure) and e.retry),
            wait=pause,
            stop=self.should_stop,
            reraise=True,
        )
        try:
            with self.health.calling():
                reply: Reply = retrying(self.attempt, api, payload)
        except Failure as failure:
            if failure.parameter in optional and failure.parameter in request:
                kept = {key: value for key, value in request.items() if key != failure.parameter}
                return self.send(api, kept, optional)
            raise self.health.gave_up(failure, self.route, self.started, time.monotonic()) from None
        return reply

    def seconds_left(self) -> float:
        return self.started + self.settings.timeout - time.monotonic()

    def should_stop(self, state: RetryCallState) -> bool:
        return (
            state.attempt_number > self.settings.retries
            or state.upcoming_sleep >= self.seconds_left()
            or not self.health.worth_retrying
        )

    def attempt(self, api: WireFormat, payload: Json) -> Reply:
        self.before_attempt()
        self.attempt_started = time.monotonic()
        response, raw = self.post(self.route.url(api), json.dumps(payload).encode())
        try:
            body = json.loads(raw)
        except (ValueError, RecursionError):
            body = raw[:500].decode(errors="replace")
        if response.status_code != 200:
            error = (body.get("error") or body.get("detail")) if isinstance(body, dict) else None
            raise http_failure(response.status_code, error or body, response.headers, self.route)
        try:
            return require_answer(api, body)
        except (NoAnswer, Failure) as problem:
            self.wasted(billed(body) or 0)
            if isinstance(problem, Failure):
                raise
            if problem.error:
                raise http_failure(200, problem.error, response.headers, self.route) from None
            raise Failure("unreadable reply", str(problem), retry=True) from None

    def post(self, url: str, content: bytes) -> tuple[httpx.Response, bytes]:
        try:
            with (
                borrowed_client(url) as client,
                client.stream(
                    "POST",
                    url,
                    content=content,
                    headers={"content-type": "application/json"},
                    auth=self.authorise if self.route.key() else None,
                    timeout=max(self.seconds_left(), 0.001),
                ) as response,
                cut_off_after(self.seconds_left(), response),
            ):
                raw = bytearray()
                for chunk in response.iter_bytes():
                    raw += chunk
                    if len(raw) > MAX_REPLY_BYTES:
                        raise Failure("reply too large", REPLY_TOO_LARGE)
            if self.seconds_left() > 0:
                return response, bytes(raw)
        except httpx.ConnectError as problem:
            remedy = "Start it with `ollama serve`." if self.route.provider == "Ollama" else None
            remedy = remedy or "Check that the server is running and the address is right."
            message = f"cannot connect ({problem})"
            raise Failure("server unreachable", message, retry=True, remedy=remedy) from None
        except (httpx.LocalProtocolError, httpx.InvalidURL, UnicodeError):
            remedy = f"Check the address, and {self.route.key_variable} for stray characters."
            raise Failure("bad request", "the request cannot be sent", remedy=remedy) from None
        except httpx.HTTPError as problem:
            if self.seconds_left() > 0 and not isinstance(problem, httpx.TimeoutException):
                raise Failure("connection lost", f"{problem!r}", retry=True) from None
        limit = f"{self.settings.timeout:g} s"
        raise Failure("timeout", f"no whole reply within {limit}. Raise --eval-timeout to wait.")

    def authorise(self, request: httpx.Request) -> httpx.Request:
        request.headers["authorization"] = f"Bearer {self.route.key()}"
        return request


def require_answer(api: WireFormat, body: Any) -> Reply:
    reply = api.read(body)
    if api is not CHAT or reply.text or reply.tool_calls or reply.refused:
        return reply
    if reply.finish_reason == "length":
        raise Failure(
            "token limit", "the reply hit the token limit with no text. Raise max_tokens."
        )
    # A model that ran and chose to say nothing has answered, badly.
    if (
        section(body["choices"][0], "message").get("content") is None
        or not reply.usage.output_tokens
    ):
        raise Failure("empty reply", "the reply has no content", retry=True)
    return reply


def pause(state: RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    assert isinstance(failure, Failure)
    if failure.retry_after is not None:
        return failure.retry_after
    return BACKOFF(state) * (4 if failure.reason.endswith("429") else 1)  # rate limits last longer


@contextmanager
def cut_off_after(seconds: float, response: httpx.Response) -> Iterator[None]:
    """A trickle of padding resets the read timeout for ever, so a timer closes the socket."""

    def cut() -> None:
        with suppress(OSError, KeyError, AttributeError):
            connection = response.extensions["network_stream"].get_extra_info("socket")
            connection.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds, cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def borrowed_client(url: str) -> Iterator[httpx.Client]:
    parts = urlsplit(url)
    local = parts.scheme == "http" and is_loopback(parts.hostname or "")
    try:
        client = idle_clients[local].pop()
    except IndexError:
        with tls_lock:
            client = httpx.Client(verify=tls_context(local), trust_env=not local)
    try:
        yield client
    finally:
        idle_clients[local].append(client)


@cache
def tls_context(local: bool) -> SSLContext:
    """Loading certificates is slow. A context that trusts none suits plain HTTP on loopback."""
    return SSLContext(PROTOCOL_TLS_CLIENT) if local else httpx.create_ssl_context()


def close_clients() -> None:
    for clients in idle_clients.values():
        while clients:
            clients.pop().close()


atexit.register(close_clients)
