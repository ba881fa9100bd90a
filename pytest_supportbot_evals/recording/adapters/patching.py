"""Patches that can be undone."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self.originals: dict[tuple[int, str], tuple[Any, Any]] = {}

    def set(self, owner: Any, name: str, value: Any) -> None:
        """Each name is patched once, also when two modules are one (`httpx2.alias_httpx`)."""
        if (id(owner), name) not in self.originals:
            self.originals[id(owner), name] = (owner, vars(owner).get(name, ABSENT))
            setattr(owner, name, value)

    def wrap(self, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
        """`wrapper` is called with the original, then with the arguments."""
        original = getattr(owner, name)

        @wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            return wrapper(original, *args, **kwargs)

        self.set(owner, name, patched)

    def undo(self) -> None:
        for (_, name), (owner, original) in reversed(self.originals.items()):
            if original is ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, original)
        self.originals.clear()
