"""One event loop for all `async def` rows, since an SDK's client stays bound to its first loop."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Coroutine
from contextvars import Context, copy_context
from typing import Any

SECONDS_TO_STOP = 5


class EventLoop:
    def __init__(self) -> None:
        self.open()

    def open(self) -> None:
        self.runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self.loop = self.runner.get_loop()
        self.thread: threading.Thread | None = None

    def run_here(self, body: Coroutine[Any, Any, Any]) -> Any:
        """A serial row runs on the thread that its fixtures ran on."""
        __tracebackhide__ = True
        self.pause()
        return self.runner.run(body, context=copy_context())

    def start(self) -> None:
        if not self.thread:
            self.thread = threading.Thread(
                target=self.loop.run_forever, name="eval-loop", daemon=True
            )
            Context().run(self.thread.start)

    def run_shared(self, body: Coroutine[Any, Any, Any]) -> Any:
        __tracebackhide__ = True

        async def caught() -> tuple[Any, BaseException | None]:
            __tracebackhide__ = True
            try:
                return await body, None
            except BaseException as raised:  # a SystemExit would stop the loop for every row
                return None, raised

        returned, raised = asyncio.run_coroutine_threadsafe(caught(), self.loop).result()
        if raised:
            raise raised
        return returned

    def pause(self) -> None:
        if self.thread:
            self.loop.call_soon_threadsafe(self.loop.stop)
            self.thread.join(SECONDS_TO_STOP)
            if self.thread.is_alive():  # a row blocks it, so later rows get another
                self.open()
            self.thread = None

    def close(self) -> None:
        self.pause()
        self.runner.close()
