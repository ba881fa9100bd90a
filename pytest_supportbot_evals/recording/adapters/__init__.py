"""The patches that bring a row's traffic, threads and spans to its session."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from . import threads
from .import_hook import ImportHook
from .patching import Patches


class Hooks:
    """In place for as long as anyone holds them. They do nothing outside a scope."""

    def __init__(self) -> None:
        self.patches = Patches()
        self.imports = ImportHook(self.patches)
        self.holders = 0
        self.lock = threading.RLock()

    def hold(self) -> None:
        """Enough for model calls at import. It loads little, as ordinary tests pay for it too."""
        with self.lock:
            self.holders += 1
            if not self.patches.originals:
                threads.install(self.patches)
                self.imports.install()

    def guard(self) -> None:
        """Rows are about to run."""
        from . import network_guard, programs

        with self.lock:
            for part in (network_guard, programs):
                part.install(self.patches)

    def release(self) -> None:
        with self.lock:
            self.holders -= 1
            # A thread that a row left running may still call out, up to the end of the process.
            if not (self.holders or threads.any_left_running()):
                self.imports.uninstall()
                self.patches.undo()


hooks = Hooks()


@contextmanager
def installed_hooks() -> Iterator[None]:
    hooks.hold()
    try:
        hooks.guard()
        yield
    finally:
        hooks.release()
