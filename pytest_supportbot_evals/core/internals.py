"""Every use of another package's private interface. pytest's are in plugin/internals.py.

tests/core/test_internals.py tells when one moves, and tests/stacks does for DSPy's.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .limits import MAX_REPLY_BYTES

AIOHTTP_REQUEST = "_request"  # the method of a session that every request goes through
DSPY_ASYNC_STREAM = "_do_stream"


def before_exit(function: Callable[[], None]) -> None:
    """Unlike with `atexit`, it runs before any handler that is registered later."""
    threading._register_atexit(function)  # type: ignore[attr-defined]


def dspy_transports() -> Any:
    return import_module("dspy._vendor.lm15.transports")


def tunnelled_address(connection: Any) -> tuple[str, int]:
    """Where an http.client connection leads, behind its proxy if it has one."""
    if connection._tunnel_host:
        return connection._tunnel_host, connection._tunnel_port
    return connection.host, connection.port


def response_under_urllib3(response: Any) -> Any:
    """The http.client response, since urllib3 has no `read1` before 2.2."""
    return response._fp


def aiohttp_middlewares(session: Any) -> Any:
    return session._middlewares


def aiohttp_response(request: Any, status: int, headers: dict[str, str]) -> Any:
    """A response that came through no connection. The caller gives it its `content`."""
    from http.client import responses
    from inspect import signature

    from aiohttp import ClientResponse, HttpVersion11
    from multidict import CIMultiDict, CIMultiDictProxy

    parts = {"writer": None, "continue100": None, "timer": None, "traces": [], "loop": request.loop}
    parts |= {"request_info": request.request_info, "session": request.session}
    if "stream_writer" in signature(ClientResponse).parameters:  # from 3.14
        parts["stream_writer"] = SimpleNamespace(output_size=0)
    response = request.response_class(request.method, request.original_url, **parts)
    response.version, response.status = HttpVersion11, status
    response.reason = responses.get(status, "")
    response._headers = CIMultiDictProxy(CIMultiDict(headers))
    response._raw_headers = tuple((n.encode(), v.encode()) for n, v in headers.items())
    return response


def aiohttp_pulling_reader(aiohttp: Any) -> Any:
    """A base class for a body that is not fed by a connection, but calls its own `pull`."""

    class PullingReader(aiohttp.StreamReader):  # type: ignore[misc]
        def __init__(self, loop: Any) -> None:
            no_flow_control = SimpleNamespace(pause_reading=dict, resume_reading=dict)
            no_flow_control._reading_paused = False
            super().__init__(no_flow_control, MAX_REPLY_BYTES, loop=loop)

        async def _wait(self, func_name: str) -> None:
            await self.pull()

    return PullingReader
