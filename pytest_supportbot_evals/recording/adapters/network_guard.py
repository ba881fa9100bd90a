"""In replay, a client that we cannot record does not get to connect."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from ...core.errors import EvalError
from ..addresses import is_loopback
from ..scope import let_through, nearest_scope, unhooked
from .patching import Patches

if TYPE_CHECKING:
    from ..session import RecordingSession


def install(patches: Patches) -> None:
    patches.wrap(socket.socket, "connect", connect)
    patches.wrap(socket.socket, "connect_ex", connect)
    patches.wrap(socket, "getaddrinfo", look_up)
    patches.wrap(socket, "socketpair", pair)


def guarded_session() -> RecordingSession | None:
    scope = nearest_scope()
    if not scope or unhooked.get() or scope.session.at_import:
        return None
    return scope.session if scope.session.mode == "replay" else None


def connect(original: Callable[..., Any], connection: socket.socket, address: Any) -> Any:
    if session := guarded_session():
        host, port = address[:2] if isinstance(address, tuple) else (os.fsdecode(address), None)
        if not session.run.passthrough.allows(str(host), port):
            connection.close()
            raise refusal(session, host, port)
    return original(connection, address)


def look_up(original: Callable[..., Any], host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
    session = guarded_session()
    name = os.fsdecode(host or "")
    if not session or not is_remote_name(name):
        return original(host, port, *args, **kwargs)
    number = int(port) if str(port).isdigit() else None
    if not session.run.passthrough.allows(name.lower(), number):
        raise refusal(session, name, number)
    found = original(host, port, *args, **kwargs)
    for *_, address in found:
        session.run.passthrough.add_resolved(address[0], number)
    return found


def pair(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """On Windows every event loop makes its wake-up pair by connecting to itself."""
    with let_through():
        return original(*args, **kwargs)


def is_remote_name(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return bool(name) and not is_loopback(name) and name != socket.gethostname()
    return False


def refusal(session: RecordingSession, host: str, port: int | None) -> BaseException:
    address = f"[{host}]" if ":" in host else host
    address += f":{port}" if port else ""
    message = (
        f"The test tried to connect to {address} in replay, through a client that is not "
        "recorded (httpx, httpx2 and requests are). Wrap the call in recorded(...), or keep the "
        f"service live by adding {address} to eval_passthrough."
    )
    return session.blocked_by(EvalError(message, reason="connection in replay"))
