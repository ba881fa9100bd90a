"""Which addresses are local, and which the user keeps live."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from ..core.errors import EvalError


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


class Passthrough:
    """`eval_passthrough`: each entry is HOST, HOST:PORT, a URL or the path of a Unix socket."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.services: list[tuple[str, int | None]] = []
        for entry in (word for line in entries for word in line.replace(",", " ").split()):
            if entry.startswith("/"):
                self.services.append((entry, None))
                continue
            try:
                parts = urlsplit(entry if "://" in entry else f"//{entry}")
                self.services.append((canonical(parts.hostname or entry), parts.port))
            except ValueError:
                raise EvalError(
                    f"eval_passthrough: cannot read {entry!r}. Write HOST or HOST:PORT."
                ) from None

    def allows(self, host: str, port: int | None) -> bool:
        return any(
            fnmatchcase(canonical(host), pattern) and allowed_port in (None, port)
            for pattern, allowed_port in self.services
        )

    def add_resolved(self, address: str, port: int | None) -> None:
        """A listed name has been looked up, so a connection to its address is next."""
        if not self.allows(address, port):
            self.services.append((canonical(address), port))


def canonical(host: str) -> str:
    return "localhost" if is_loopback(host) else host
