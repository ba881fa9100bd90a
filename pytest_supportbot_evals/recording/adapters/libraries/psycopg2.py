"""psycopg2 connects in C, where the network guard does not see it."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ..network_guard import check, guarding
from ..patching import Patches


def install(psycopg2: Any, patches: Patches) -> None:
    def connect(original: Callable[..., Any], dsn: Any = None, *args: Any, **options: Any) -> Any:
        if guarding():
            check_server(psycopg2.extensions.parse_dsn(dsn or "") | options)
        return original(dsn, *args, **options)

    patches.wrap(psycopg2, "connect", connect)


def check_server(options: dict[str, Any]) -> None:
    host = options.get("host") or options.get("hostaddr") or os.environ.get("PGHOST", "localhost")
    port = str(options.get("port") or os.environ.get("PGPORT", 5432)).partition(",")[0]
    host = str(host).partition(",")[0]
    check("localhost" if host.startswith("/") else host.lower(), int(port))
