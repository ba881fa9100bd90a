"""psycopg connects in C, where the network guard does not see it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..network_guard import guarding
from ..patching import Patches
from .psycopg2 import check_server


def install(psycopg: Any, patches: Patches) -> None:
    def checked(original: Callable[..., Any]) -> Any:
        def connect(kind: Any, /, conninfo: str = "", **options: Any) -> Any:
            if guarding():
                check_server(psycopg.conninfo.conninfo_to_dict(conninfo) | options)
            return original(kind, conninfo, **options)

        return classmethod(connect)

    for kind in (psycopg.Connection, psycopg.AsyncConnection):
        patches.set(kind, "connect", checked(kind.connect.__func__))
    patches.set(psycopg, "connect", psycopg.Connection.connect)
