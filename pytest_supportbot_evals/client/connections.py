"""One POST to a model, on a kept-alive connection and under a total deadline."""

from __future__ import annotations

import atexit
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from ssl import PROTOCOL_TLS_CLIENT, SSLContext

import httpx

from ..core.limits import MAX_REPLY_BYTES, REPLY_TOO_LARGE
from ..recording.addresses import is_loopback
from .failures import Failure
from .routes import Route

# One client for each call in flight: a shared pool rescans all its connections on every request.
idle_clients: dict[bool, list[httpx.Client]] = {True: [], False: []}
tls_lock = threading.Lock()


def post(route: Route, url: str, content: bytes, deadline: float) -> tuple[httpx.Response, bytes]:
    """Raises `TimeoutError` at the deadline, and `Failure` for anything else that goes wrong."""

    def authorise(request: httpx.Request) -> httpx.Request:
        request.headers["authorization"] = f"Bearer {route.key()}"
        return request

    try:
        address, local = parsed(url)
        with (
            borrowed_client(local) as client,
            client.stream(
                "POST",
                address,
                content=content,
                auth=authorise if route.key() else None,
                timeout=max(deadline - time.monotonic(), 0.001),
            ) as response,
            WATCHDOG.watching(response, deadline),
        ):
            raw = bytearray()
            for chunk in response.iter_bytes():
                raw += chunk
                if len(raw) > MAX_REPLY_BYTES:
                    raise Failure("reply too large", REPLY_TOO_LARGE)
        if time.monotonic() < deadline:
            return response, bytes(raw)
    except httpx.ConnectError as problem:
        remedy = "Start it with `ollama serve`." if route.provider == "Ollama" else None
        remedy = remedy or "Check that the server is running and the address is right."
        message = f"cannot connect ({problem})"
        raise Failure("server unreachable", message, retry=True, remedy=remedy) from None
    except (httpx.LocalProtocolError, httpx.UnsupportedProtocol, httpx.InvalidURL, UnicodeError):
        remedy = f"Check the address, and {route.key_variable or 'the key'} for stray characters."
        raise Failure("bad request", "the request cannot be sent", remedy=remedy) from None
    except httpx.HTTPError as problem:
        if time.monotonic() < deadline and not isinstance(problem, httpx.TimeoutException):
            raise Failure("connection lost", f"{problem!r}", retry=True) from None
    raise TimeoutError


class Watchdog:
    """A trickle of padding resets the read timeout for ever, so one thread closes late sockets."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.deadlines: dict[httpx.Response, float] = {}
        self.thread: threading.Thread | None = None

    @contextmanager
    def watching(self, response: httpx.Response, deadline: float) -> Iterator[None]:
        with self.lock:
            self.deadlines[response] = deadline
            if not (self.thread and self.thread.is_alive()):
                self.thread = threading.Thread(target=self.run, name="eval-deadlines", daemon=True)
                self.thread.start()
        try:
            yield
        finally:
            with self.lock:
                del self.deadlines[response]

    def run(self) -> None:
        while True:
            time.sleep(0.25)
            with self.lock:
                if not self.deadlines:
                    self.thread = None
                    return
                for response, deadline in self.deadlines.items():
                    if deadline < time.monotonic():
                        cut_off(response)


WATCHDOG = Watchdog()


def cut_off(response: httpx.Response) -> None:
    with suppress(OSError, KeyError, AttributeError):
        response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)


@lru_cache(maxsize=64)
def parsed(url: str) -> tuple[httpx.URL, bool]:
    """The address, and whether it is plain HTTP on loopback, which needs no proxy."""
    address = httpx.URL(url)
    return address, address.scheme == "http" and is_loopback(address.host)


@contextmanager
def borrowed_client(local: bool) -> Iterator[httpx.Client]:
    try:
        client = idle_clients[local].pop()
    except IndexError:
        headers = {"content-type": "application/json"}
        with tls_lock:
            client = httpx.Client(headers=headers, verify=tls_context(local), trust_env=not local)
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
