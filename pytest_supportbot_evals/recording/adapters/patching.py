"""Patches that can be undone, applied now or when a module is imported."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from . import libraries

ABSENT = object()
adapter_of = {m.name.replace("_", "."): m.name for m in iter_modules(libraries.__path__)}.get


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
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        for (_, name), (owner, original) in reversed(self.originals.items()):
            if original is ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, original)
        self.originals.clear()

    def adapt_libraries(self) -> None:
        """Each is patched when the application imports it, so none is imported for nothing."""
        sys.meta_path.insert(0, self)
        for name in filter(adapter_of, list(sys.modules)):
            self.adapt(name, sys.modules[name])

    def adapt(self, name: str, module: ModuleType) -> None:
        import_module(f"{libraries.__name__}.{adapter_of(name)}").install(module, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not adapter_of(name):
            return None
        for finder in sys.meta_path:
            if finder is not self and (spec := finder.find_spec(name, path, target)):
                spec.loader = AdaptingLoader(spec, self.adapt)  # type: ignore[assignment]
                return spec
        return None


class AdaptingLoader:
    def __init__(self, spec: ModuleSpec, adapt: Callable[[str, ModuleType], None]) -> None:
        self.spec, self.adapt = spec, adapt
        self.loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self.spec.loader = module.__loader__ = self.loader
        self.loader.exec_module(module)
        self.adapt(self.spec.name, sys.modules[self.spec.name])
