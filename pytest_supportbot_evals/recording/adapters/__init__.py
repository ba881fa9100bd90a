"""The patches that bring a row's traffic, threads and spans to its session."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from . import network_guard, threads
from .patching import Patches

# Each library is patched when the application imports it, so none is imported for nothing.
ADAPTERS = {
    "httpx": ("httpx_transport", "install"),
    "httpx2": ("httpx_transport", "install"),
    "google.genai._api_client": ("httpx_transport", "keep_genai_on_httpx"),
    "requests.adapters": ("requests_adapter", "install"),
    "opentelemetry.trace": ("tracing", "install_api"),
    "opentelemetry.sdk.trace": ("tracing", "install_sdk"),
}


@contextmanager
def installed_hooks() -> Iterator[None]:
    if any(isinstance(finder, Patches) for finder in sys.meta_path):
        yield
        return

    def adapt(name: str, module: ModuleType) -> None:
        adapter, function = ADAPTERS[name]
        getattr(import_module(f".{adapter}", __name__), function)(module, patches)

    patches = Patches()
    try:
        threads.install(patches)
        network_guard.install(patches)
        patches.on_import(ADAPTERS, adapt)
        yield
    finally:
        # A thread that a row left running may still call out, up to the end of the process.
        if not threads.any_left_running():
            patches.undo()
