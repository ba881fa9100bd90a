"""uvicorn, when it serves the application in this process."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..own_servers import ROW_HEADER, work_for
from ..patching import Patches


def install(module: Any, patches: Patches) -> None:
    patches.wrap(module.Config, "load", load)


def load(original: Callable[..., None], config: Any) -> None:
    original(config)
    application = config.loaded_app

    async def serve(request: dict[str, Any], receive: Any, send: Any) -> Any:
        if "headers" in request:
            work_for(dict(request["headers"]).get(ROW_HEADER.encode(), b"").decode("latin-1"))
        return await application(request, receive, send)

    config.loaded_app = serve
