"""What the guard must know from the start: the servers in this process, and the names of hosts."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from .. import own_servers
from ..patching import Patches

names_of: dict[str, set[str]] = {}  # by IP address


def install(socket: Any, patches: Patches) -> None:
    patches.wrap(socket.socket, "bind", own_servers.bind)
    patches.wrap(socket, "getaddrinfo", look_up)


def look_up(original: Callable[..., Any], host: Any, *args: Any, **kwargs: Any) -> Any:
    found = original(host, *args, **kwargs)
    for *_, address in found if host else ():
        names_of.setdefault(address[0], set()).add(os.fsdecode(host).lower())
    return found
