"""Adapting each library when the application imports it, so that none is imported for nothing."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..scope import open_scopes
from . import libraries
from .patching import Patches

ADAPTED = {name.partition(".")[0] for name in os.listdir(libraries.__path__[0])}  # noqa: PTH208


class ImportHook:
    def __init__(self, patches: Patches) -> None:
        self.patches = patches

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        for name in list(sys.modules):
            self.adapt(name)

    def uninstall(self) -> None:
        with suppress(ValueError):
            sys.meta_path.remove(self)

    def adapt(self, name: str) -> None:
        if (file := name.replace(".", "_")) in ADAPTED:
            adapter = import_module(f"{libraries.__name__}.{file}")
            # A version that lacks what we patch still imports, and the guard refuses its traffic.
            with suppress(AttributeError, ImportError):
                adapter.install(sys.modules[name], self.patches)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        during_rows = path is None and any(not s.models_only for s in list(open_scopes))
        if not (during_rows or name.replace(".", "_") in ADAPTED):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = AdaptingLoader(spec, self)  # type: ignore[assignment]
                return spec
        return None


class AdaptingLoader:
    def __init__(self, spec: ModuleSpec, hook: ImportHook) -> None:
        self.spec, self.hook = spec, hook
        self.loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        name, importer = self.spec.name, threading.get_ident()

        def once_imported(attribute: str) -> Any:
            """SDKs take modules from `sys.modules`, where another row's may be half imported."""
            if threading.get_ident() != importer and not attribute.startswith("__"):
                __import__(name)  # waits for the importer
                if vars(module).get("__getattr__") is not once_imported:
                    return getattr(module, attribute)
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")

        self.spec.loader = module.__loader__ = self.loader
        vars(module).setdefault("__getattr__", once_imported)
        try:
            self.loader.exec_module(module)
        finally:
            if vars(module).get("__getattr__") is once_imported:
                del module.__getattr__
        self.hook.adapt(name)
