"""Threads and pool tasks belong to the row that starts them, as asyncio tasks do by themselves."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakSet

from ..scope import enclosing_call, inherited
from .patching import Patches

started_by_rows: WeakSet[threading.Thread] = WeakSet()


def install(patches: Patches) -> None:
    patches.wrap(threading.Thread, "start", start)
    patches.wrap(ThreadPoolExecutor, "submit", submit)


def any_left_running() -> bool:
    return any(thread.is_alive() for thread in started_by_rows)


def carried(function: Callable[..., Any]) -> Callable[..., Any]:
    scope, enclosing = inherited.get(), enclosing_call.get()

    def run(*args: Any, **kwargs: Any) -> Any:
        inherited.set(scope)
        enclosing_call.set(enclosing)
        return function(*args, **kwargs)

    return run


def start(original: Callable[..., None], thread: Any) -> None:
    if inherited.get():
        thread.run = carried(thread.run)
        if not thread.daemon:
            started_by_rows.add(thread)
    original(thread)


def submit(original: Callable[..., Any], pool: Any, task: Any, /, *args: Any, **kwargs: Any) -> Any:
    return original(pool, carried(task), *args, **kwargs)
