"""Servers in this process. They are the application, so requests to them always go through."""

from __future__ import annotations

import os
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..scope import inherited, open_scopes

if TYPE_CHECKING:
    from socket import socket

# Tells the server's handler which row it works for.
ROW_HEADER = "x-eval-row"


class Listener:
    def __init__(self, bound: socket, host: str) -> None:
        self.socket, self.descriptor, self.host = weakref.ref(bound), bound.fileno(), host
        self.inode, self.since = inode_of(self.descriptor), time.monotonic()

    def is_open(self) -> bool:
        """uvloop and TLS take the descriptor over from the socket object."""
        if (bound := self.socket()) and bound.fileno() == self.descriptor:
            return True
        return self.inode is not None and inode_of(self.descriptor) == self.inode


# By port, or by the path of a Unix socket. One port may be bound for IPv4 and for IPv6.
listeners: dict[int | str, list[Listener]] = {}


def inode_of(descriptor: int) -> int | None:
    with suppress(OSError):
        return os.fstat(descriptor).st_ino
    return None


def bind(original: Callable[..., None], bound: socket, address: Any) -> None:
    original(bound, address)
    host, place = host_and_place(bound.getsockname())
    listeners[place] = [*listening_at(place), Listener(bound, host)]


def host_and_place(name: Any) -> tuple[str, int | str]:
    return (name[0], name[1]) if isinstance(name, tuple) else ((path := os.fsdecode(name)), path)


def listening_at(place: int | str) -> list[Listener]:
    return [each for each in listeners.get(place, ()) if each.is_open()]


def work_for(row_header: str | None) -> None:
    """A handler has read a request's headers."""
    inherited.set(next((s for s in list(open_scopes) if str(id(s)) == row_header), None))
