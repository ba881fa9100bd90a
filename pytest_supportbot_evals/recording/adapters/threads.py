"""Threads and pool tasks belong to the row that starts them, as asyncio tasks do by themselves."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from ..scope import enclosing_call, inherited
from .patching import Patches

started_by_rows: WeakSet[threading.Thread] = WeakSet()


def install(patches: Patches) -> None:
    patches.wrap(threading.Thread, "start", start)


def any_left_running() -> bool:
    return any(thread.is_alive() for thread in started_by_rows)


class Carried:
    """A function that runs in the scope that it was handed over in."""

    def __init__(self, function: Callable[..., Any], *also: Any) -> None:
        self.function = function
        variables: list[Any] = [inherited, enclosing_call, *also]
        self.values = [(each, each.get()) for each in variables]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        tokens = [variable.set(value) for variable, value in self.values]
        try:
            return self.function(*args, **kwargs)
        finally:
            for token in tokens:
                token.var.reset(token)

    def __eq__(self, other: object) -> bool:
        """So that `atexit.unregister` finds it."""
        return self.function == other


def start(original: Callable[..., None], thread: Any) -> None:
    if scope := inherited.get():
        thread.run = Carried(thread.run)
        if not (thread.daemon or scope.models_only):
            started_by_rows.add(thread)
    original(thread)
