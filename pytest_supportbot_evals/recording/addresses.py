"""Which addresses are local, and which the user keeps live."""

from __future__ import annotations

import time
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from ..core.errors import EvalError
from .adapters import own_servers


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


class Services:
    """The entries of an ini key: each is HOST, HOST:PORT, a URL or the path of a Unix socket."""

    def __init__(self, key: str, entries: Iterable[str]) -> None:
        self.services: list[tuple[str, int | None]] = []
        for entry in (word for line in entries for word in line.replace(",", " ").split()):
            if entry.startswith("/"):
                self.services.append((entry, None))
                continue
            try:
                parts = urlsplit(entry if "://" in entry else f"//{entry}")
                self.services.append((canonical(parts.hostname or entry), parts.port))
            except ValueError:
                raise EvalError(f"{key}: cannot read {entry!r}. Write HOST or HOST:PORT.") from None

    def lists(self, host: str, port: int | None) -> bool:
        return bool(self.services) and any(
            fnmatchcase(canonical(host), pattern) and allowed_port in (None, port)
            for pattern, allowed_port in self.services
        )


class Passthrough(Services):
    """What stays live: the application's own servers, and the entries of `eval_passthrough`."""

    def __init__(self, entries: Iterable[str]) -> None:
        super().__init__("eval_passthrough", entries)
        # A server that was running before `use_cassette` is a service, not the application.
        self.servers_since = time.monotonic()
        self.models: set[str] = set()  # addresses of models, never to be offered for the list

    def is_own_server(self, host: str, port: int | None) -> bool:
        return any(
            (is_loopback(host) or host == each.host) and each.since >= self.servers_since
            for each in own_servers.listening_at(host if port is None else port)
        )


def canonical(host: str) -> str:
    return "localhost" if is_loopback(host) else host


def as_entry(host: str, port: int) -> str:
    """A web server's address for an ini key."""
    return written(host, None if port in (80, 443) else port)


def written(host: str, port: int | None) -> str:
    """As in `eval_passthrough`."""
    host = f"[{host}]" if ":" in host and not host.startswith("/") else host
    return f"{host}:{port}" if port else host
