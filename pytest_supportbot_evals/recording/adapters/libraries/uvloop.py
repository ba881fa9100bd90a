"""uvloop connects in C, where the network guard does not see it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..network_guard import check_address
from ..patching import Patches


def install(uvloop: Any, patches: Patches) -> None:
    patches.wrap(uvloop.Loop, "create_connection", create_connection)
    patches.wrap(uvloop.Loop, "sock_connect", sock_connect)


def create_connection(
    original: Callable[..., Any],
    loop: Any,
    protocol_factory: Any,
    host: Any = None,
    port: Any = None,
    **options: Any,
) -> Any:
    if host:
        check_address((host, int(port)))
    return original(loop, protocol_factory, host, port, **options)


def sock_connect(original: Callable[..., Any], loop: Any, sock: Any, address: Any) -> Any:
    check_address(address)
    return original(loop, sock, address)
