"""A client that we cannot record does not get to connect, except in a live run."""

from __future__ import annotations

import os
import socket
import sys
from collections.abc import Callable
from functools import cache
from ipaddress import ip_address
from typing import Any

from ...core.errors import EvalError
from ..addresses import is_loopback, written
from ..scope import Scope, inherited, open_scopes, runs_live, unhooked, watching
from . import own_servers
from .libraries.socket import names_of
from .patching import Patches

# The descriptors of connections that were let out. Any other was opened before the row.
permitted: set[int] = set()


def install(patches: Patches) -> None:
    add_audit_hook()
    patches.wrap(socket.socket, "send", send)
    patches.wrap(socket.socket, "sendall", send)


@cache
def add_audit_hook() -> None:
    """Unlike a patch, it cannot be undone by a plugin that patches sockets too."""
    handlers: dict[str, Callable[..., None]] = {
        "socket.connect": connect,
        "socket.sendto": send_to,
        "socket.sendmsg": send_to,
        "socket.getaddrinfo": look_up,
        "socket.gethostbyname": look_up,
    }

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            handlers[event](*arguments)

    sys.addaudithook(audit)


def guarding() -> Scope | None:
    scope = watching()
    return None if scope is None or scope.models_only else scope


def check(host: str, port: int | None, *, only_a_name: bool = False) -> None:
    if scope := guarding():
        check_in(scope, host, port, only_a_name=only_a_name)


def check_in(scope: Scope, host: str, port: int | None, *, only_a_name: bool = False) -> None:
    """Refuse the address, or note that what is sent there goes unseen."""
    session, passthrough = scope.session, scope.session.run.passthrough
    if passthrough.is_own_server(host, port) or f"{os.sep}pymp-" in host:  # multiprocessing's
        return
    names = [*([] if is_loopback(host) else sorted(names_of.get(host, ()))), host]
    listed = [name for name in names if passthrough.lists(name, port)]
    if only_a_name and any(passthrough.lists(host, each) for _, each in passthrough.services):
        return
    if not (listed or runs_live(scope)):
        from ..advice import for_connection

        problem = EvalError(for_connection(session, names[0], port), reason="unrecordable client")
        raise session.blocked_by(problem)
    if not listed and any(session.run.is_frozen(name, port) for name in names):
        from ..frozen import refuse_connection

        refuse_connection(session, names[0], port)
    if not only_a_name:
        session.run.budget.unseen.add(written((listed or names)[0], port))


def check_address(address: Any) -> None:
    if isinstance(address, str | bytes | os.PathLike):
        check(os.fsdecode(address), None)
    elif isinstance(address[0], str | bytes):  # others, such as netlink's, stay in the kernel
        check(os.fsdecode(address[0]).lower(), address[1])


def connect(connection: socket.socket, address: Any) -> None:
    permitted.discard(connection.fileno())
    try:
        check_address(address)
    except BaseException:
        connection.close()
        raise
    if unhooked.get() or guarding():
        permitted.add(connection.fileno())


def send_to(connection: socket.socket, address: Any) -> None:
    if address is not None:
        check_address(address)


def send(original: Callable[..., Any], connection: socket.socket, /, *args: Any) -> Any:
    before_sending(connection)
    return original(connection, *args)


def before_sending(connection: socket.socket) -> None:
    if inherited.get() in open_scopes and connection.fileno() not in permitted and guarding():
        try:
            here, there = connection.getsockname(), connection.getpeername()
        except OSError:
            return
        # A pair of sockets has no names, and a server's end of a connection has the server's.
        if there and not own_servers.listening_at(own_servers.host_and_place(here)[1]):
            check_address(there)


def look_up(host: Any, port: Any = None, *_: Any) -> None:
    name = os.fsdecode(host or "").lower()
    if name and guarding() and is_remote_name(name):
        check(name, int(port) if str(port).isdigit() else None, only_a_name=True)


def is_remote_name(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return not is_loopback(name) and name != socket.gethostname().lower()
    return False
