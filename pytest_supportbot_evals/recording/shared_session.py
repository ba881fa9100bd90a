"""A recording that rows build on: that of a wider-scoped fixture, or of the imports."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.files import digest
from .session import RecordingSession

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from .call import Call


class SharedSession(RecordingSession):
    """Each xdist worker runs the same code, and all must get the same answers.

    So they take turns. The first one's answers stay in the journal until the run ends.
    """

    shared = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.turn: BaseFileLock | None = None
        self.waiting = threading.Lock()

    def keep_answers(self) -> None:
        """Rows that this run leaves out were recorded on them."""
        if self.mode == "rerecord":
            self.mode = "record"

    def begin(self, *arguments: Any, **options: Any) -> Call:
        if self.mode in ("record", "rerecord"):
            self.take_turn()
        return super().begin(*arguments, **options)

    def take_turn(self) -> None:
        from tempfile import gettempdir

        from filelock import FileLock

        with self.waiting:
            if self.turn is None and self.playback:
                name = f"supportbot-evals-{digest(self.playback.path, 16)}.lock"
                turn = FileLock(Path(gettempdir(), name), thread_local=False)
                turn.acquire()
                self.turn = turn
                self.playback.journals.clear()

    def save(self, *, whole: bool, missed: Sequence[str] = ()) -> None:
        if self.path and (estimate := self.estimate()):
            self.run.estimates[self.path] = estimate
        try:
            super().save(whole=whole, missed=missed)
        finally:
            if self.turn:
                self.turn.release()
                self.turn = None
