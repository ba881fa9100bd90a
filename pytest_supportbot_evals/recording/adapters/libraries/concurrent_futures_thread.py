"""A pool's task belongs to the row that submits it, whichever row started the pool's thread."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...scope import unhooked
from ..patching import Patches
from ..threads import Carried


def install(module: Any, patches: Patches) -> None:
    patches.wrap(module.ThreadPoolExecutor, "submit", submit)


def submit(original: Callable[..., Any], pool: Any, task: Any, /, *args: Any, **kwargs: Any) -> Any:
    # asyncio looks up the host of a request that we let through in its pool.
    return original(pool, Carried(task, unhooked), *args, **kwargs)
