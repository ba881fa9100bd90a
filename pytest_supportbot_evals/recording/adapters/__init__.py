"""The patches that bring a row's traffic, threads and spans to its session."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from . import network_guard, threads
from .patching import Patches


@contextmanager
def installed_hooks() -> Iterator[None]:
    if any(isinstance(finder, Patches) for finder in sys.meta_path):
        yield
        return
    patches = Patches()
    try:
        threads.install(patches)
        network_guard.install(patches)
        patches.adapt_libraries()
        yield
    finally:
        # A thread that a row left running may still call out, up to the end of the process.
        if not threads.any_left_running():
            patches.undo()
