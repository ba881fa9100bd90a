"""An HTTP request, read once: where it goes, how a cassette holds it, and which model it asks."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote, urlsplit

from ..core.secrets import Secret
from ..providers.formats import recognise
from . import credentials
from .addresses import is_loopback
from .bodies import Json, parameters, request_body

if TYPE_CHECKING:
    from ..providers.wire_format import WireFormat
    from .adapters.seam import Request


class Target(NamedTuple):
    host: str
    port: int
    path: str
    address: str  # the URL with no credentials and no query
    stored: Json
    credentials: list[Secret]


@lru_cache(maxsize=256)
def target_of(url: str) -> Target:
    parts = urlsplit(url)
    host, server = parts.hostname or "", parts.netloc.rpartition("@")[2]
    stored: Json = {} if is_loopback(host) else {"host": server}
    stored["path"] = path = unquote(parts.path, errors="backslashreplace")
    if parts.query:
        stored["query"] = parameters(parts.query)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    address = f"{parts.scheme}://{server}{parts.path}"
    return Target(host, port, path, address, stored, list(filter(None, credentials.in_url(url))))


class Outgoing:
    api: WireFormat | None
    model: str | None

    def __init__(self, request: Request) -> None:
        self.request, self.target = request, target_of(request.url)
        body = request_body(request.body, request.headers.get("content-type", ""))
        self.stored: Json = {"method": request.method, **self.target.stored, **body}
        self.content: Any = body.get("json", body.get("form", body.get("text")))
        self.api, self.model = recognise(self.target.path, body.get("json")) or (None, None)
