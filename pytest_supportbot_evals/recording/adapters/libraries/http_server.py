"""Servers built on http.server, such as Django's live server and Flask's, in this process."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..own_servers import ROW_HEADER, work_for
from ..patching import Patches


def install(http_server: Any, patches: Patches) -> None:
    patches.wrap(http_server.BaseHTTPRequestHandler, "parse_request", parse_request)


def parse_request(original: Callable[..., bool], handler: Any) -> bool:
    if parsed := original(handler):
        work_for(handler.headers.get(ROW_HEADER))
    return parsed
