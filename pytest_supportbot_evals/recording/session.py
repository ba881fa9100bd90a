"""A row's cassette while the row runs: what is replayed, what goes live and what is saved."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import Blocked, EvalError, StoredFileError
from ..core.files import write_atomically
from ..core.plain import plain
from .call import Call, Kind
from .cassette import Cassette, Entry, is_reusable
from .credentials import masked
from .scope import current, enclosing_call
from .spans import Timeline

if TYPE_CHECKING:
    from ..core.record import Mode, Span
    from ..datasets.case import Case
    from .run_context import RunContext
    from .traffic import TrafficReader

OWN_THREADS = "eval-"


class RecordingSession:
    """`command` gives the command that runs this row in a mode; `about` heads the file."""

    def __init__(
        self,
        run: RunContext,
        path: str | None,
        about: dict[str, Any],
        command: Callable[[Mode], str],
    ) -> None:
        self.run, self.settings = run, run.settings
        self.path, self.about, self.command = path, about, command
        self.mode: Mode = self.settings.mode if path else "live"
        self.calls: list[Call] = []
        self.timeline = Timeline()
        # At import only model calls are ours, and other files' recordings share the cassette.
        self.at_import = False
        self.row: Case | None = None
        self.jury: set[str] = set()
        self.faults: list[EvalError] = []
        self.lock = threading.Lock()
        self.cassette: Cassette | None = None
        self.unplayed: dict[str, deque[Entry]] = {}

    @property
    def own_calls(self) -> list[Call]:
        """Without those inside a `recorded` function, whose result stands for them."""
        return [call for call in self.calls if not call.enclosed]

    @property
    def application_calls(self) -> list[Call]:
        return [call for call in self.own_calls if call.role == "application"]

    def begin(self, kind: Kind, request: dict[str, Any], *, model: str | None = None) -> Call:
        """Match a request to the cassette. If that fails, the call is live or it is blocked."""
        call = Call(self, kind, request, model)
        call.key = self.run.key(kind, request)
        call.parent_span = self.timeline.current_span()
        enclosing = enclosing_call.get()
        call.enclosed = enclosing is not None and not enclosing.finished
        if self.mode != "live" and not call.enclosed:
            with self.lock:
                self.match(call)
        if call.live:
            if self.mode == "replay":
                from .mismatch import explain

                raise self.blocked_by(EvalError(explain(self, call), reason="not recorded"))
            self.permit_spending(priced=model is not None)
        self.calls.append(call)
        return call

    def match(self, call: Call) -> None:
        if self.cassette is None:
            self.load()
        if self.unplayed and not self.unplayed.get(call.key):
            # A run with no secrets sends a stand-in where the recording had a credential.
            for ambiguous_too in (False, True):
                request = masked(call.request, ambiguous_too=ambiguous_too)
                if self.unplayed.get(key := self.run.key(call.kind, request)):
                    call.request, call.key = request, key
                    break
        if waiting := self.unplayed.get(call.key):
            if self.mode == "replay" or (self.mode == "record" and is_reusable(waiting[0])):
                call.stored = waiting.popleft()
            elif self.mode == "record":
                waiting.rotate(-1)

    def load(self) -> None:
        assert self.path is not None
        try:
            self.cassette = Cassette.read(self.path, self.repair)
        except StoredFileError as problem:
            if self.mode != "rerecord" or problem.reason != "damaged cassette":
                raise self.blocked_by(problem) from None
            self.cassette = Cassette([])
        for entry in self.cassette.calls:
            key = self.run.key(entry["kind"], entry["request"])
            self.unplayed.setdefault(key, deque()).append(entry)

    def references(self, request: dict[str, Any]) -> dict[str, str]:
        """Names for the personal values that a replay will have again: the request's and row's."""
        find = self.run.redactor.personal_values
        if not self.run.redactor.personal:
            return {}
        named = {str(place): value for place, value in enumerate(find(request))}
        if self.row is not None:
            cells = plain({column: self.row[column] for column in self.row})
            named |= {f"{self.row.digest}.{n}": value for n, value in enumerate(find(cells))}
        return named

    def repair(self) -> str:
        return f"Restore it from git, or record it anew:\n  {self.command('rerecord')}"

    def blocked_by(self, problem: EvalError) -> BaseException:
        """Note a fault that makes the row an error even if the application swallows it."""
        self.faults.append(problem)
        thread = threading.current_thread()
        if thread is threading.main_thread() or thread.name.startswith(OWN_THREADS):
            return Blocked(str(problem), problem.reason)
        return problem  # a BaseException would kill the application's worker, and hang its caller

    def permit_spending(self, *, priced: bool = True) -> None:
        if refusal := self.run.budget.refusal(priced=priced):
            raise self.blocked_by(refusal)

    def settle(self) -> None:
        """The row is over: end the calls that it left open."""
        for call in self.calls:
            if not call.finished and call.on_abandon:
                call.on_abandon()
            if not call.finished:
                message = "A call was cancelled, or was still waiting when the test ended."
                call.fail(EvalError(message, reason="call did not finish"))

    def fault(self) -> EvalError | None:
        """Why the row has no answer to grade. A failure that a retry made good is none."""
        if self.faults:
            return self.faults[0]
        failed: dict[str, EvalError] = {}
        for call in self.calls:
            if call.error and not call.excused:
                failed[call.key] = call.error
            elif failed and call.finished:
                failed.pop(call.key, None)
        return next(iter(failed.values()), None)

    def spans(self, reader: TrafficReader | None = None) -> list[Span]:
        timing = self.cassette.timing if self.cassette and self.mode != "rerecord" else None
        return self.timeline.spans(self.own_calls, timing, reader)

    def missed_before_redaction(self) -> list[str]:
        """Why the row missed when it was recorded, if it is replayed on text with masks in it."""
        on_masks = any(call.stored and "redacted" in call.stored for call in self.calls)
        return self.cassette.missed if self.cassette and on_masks else []

    def save(self, *, whole: bool, missed: Sequence[str] = ()) -> str | None:
        """Write what changed, and return its text. A row that is not `whole` loses nothing."""
        old = self.cassette
        if self.mode not in ("record", "rerecord") or old is None or self.path is None:
            return None
        if self.mode == "rerecord" and not whole and old.calls:
            return None
        kept = [call for call in self.own_calls if call.finished]
        kept = [call for call in kept if not call.error or call.excused or call.ask_again]
        new = Cassette([call.entry() for call in kept])
        if any("redacted" in entry for entry in new.calls):
            new.missed = self.run.redactor.data(list(missed) if whole else old.missed)
        asked_anew = {call.key for call in kept if call.live}
        for key, entries in self.unplayed.items():
            for entry in entries:
                other_jury = entry["kind"] == "judge" and entry.get("model") not in self.jury
                if other_jury or ((self.at_import or not whole) and key not in asked_anew):
                    new.calls.append(entry)
        if new.substance() == old.substance():
            return None
        if whole:
            new.timing = self.run.redactor.data(self.timeline.worth_keeping(self.spans()))
        text = new.text(self.run.redactor.data(self.about))
        write_atomically(Path(self.path), text)
        return text


def tool_calls() -> list[dict[str, Any]]:
    """The tool calls that models have asked for in this row so far, through any client."""
    if not (scope := current()):
        raise EvalError("tool_calls() reads a row's traffic, so it belongs in a golden test.")
    asked = []
    for call in scope.session.application_calls:
        if call.model and not call.finished and call.on_abandon:
            call.on_abandon()  # a stream that the application left open
        if call.reply and call.reply.unreadable:
            raise EvalError(
                f"tool_calls() cannot read the reply of {call.model} at {call.request['path']}, "
                f"because {call.reply.unreadable}. Give trajectory() your application's own "
                "messages or calls instead.",
                reason="unreadable model reply",
            )
        asked += [each.plain() for each in call.reply.tool_calls] if call.reply else []
    return asked
