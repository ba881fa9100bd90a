"""A TLS connection that was opened before the row is guarded as a plain one is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...scope import watching
from ..patching import Patches


def install(ssl: Any, patches: Patches) -> None:
    patches.wrap(ssl.SSLSocket, "send", send)
    patches.wrap(ssl.SSLSocket, "write", send)


def send(original: Callable[..., Any], connection: Any, /, *args: Any, **kwargs: Any) -> Any:
    if watching():
        from ..network_guard import before_sending

        before_sending(connection)
    return original(connection, *args, **kwargs)
