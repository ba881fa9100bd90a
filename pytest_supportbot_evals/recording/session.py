"""A row's cassette while the row runs: what is replayed, what goes live and what is saved."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.errors import Blocked, EvalError, StoredFileError
from .call import Call, Kind
from .playback import Playback
from .scope import OWN_THREADS, current, enclosing_call
from .spans import Timeline
from .stand_ins import refuse_to_send

if TYPE_CHECKING:
    from ..core.record import Mode, Span
    from .estimate import Estimate
    from .mismatch import Mismatch
    from .outages import Outage
    from .row_identity import RowIdentity
    from .run_context import RunContext
    from .store.cassette import Timing
    from .traffic import TrafficReader


class RecordingSession:
    """`command` gives the command that runs this row in a mode; `about` heads the file."""

    shared = False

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
        self.row: RowIdentity | None = None
        self.jury: set[str] = set()
        self.outages: list[Outage] = []
        self.unrecorded: set[tuple[str, str]] = set()  # requests that no cassette is to hold
        self.faults: list[EvalError] = []
        self.mismatch: Mismatch | None = None  # the first
        self.lock = threading.Lock()

    @cached_property
    def playback(self) -> Playback | None:
        return Playback(self, self.path) if self.path else None

    def release(self) -> None:
        """Break the cycles, so that the row's traffic is freed now."""
        self.calls.clear()
        self.mismatch = None
        vars(self).pop("playback", None)

    @property
    def own_calls(self) -> list[Call]:
        """Without those inside a `recorded` function, whose result stands for them."""
        return [call for call in self.calls if not call.enclosed]

    @property
    def application_calls(self) -> list[Call]:
        return [call for call in self.own_calls if call.role == "application"]

    def begin(
        self,
        kind: Kind,
        request: dict[str, Any],
        *,
        model: str | None = None,
        server: tuple[str, int] | None = None,
        live: bool = False,
        frozen: bool = False,
    ) -> Call:
        """Match a request to the cassette. If that fails, the call goes live or is blocked.

        A `live` call is priced, but is never matched or stored. A `frozen` one never goes live.
        """
        call = Call(self, kind, request, model)
        call.server, call.parent_span = server, self.timeline.current_span()
        enclosing = enclosing_call.get()
        call.enclosed = enclosing is not None and not enclosing.finished
        call.recorded = not (live or call.enclosed or self.mode == "live")
        try:
            with self.lock:
                if frozen:
                    from .frozen import answer

                    answer(self, call)
                elif call.recorded and self.playback:
                    self.playback.match(call)
                else:
                    call.learn_credentials()
        except StoredFileError as problem:
            raise self.blocked_by(problem) from None
        if call.live:
            self.permit(call, in_replay=live)
        self.calls.append(call)
        return call

    def permit(self, call: Call, *, in_replay: bool) -> None:
        if self.mode == "replay" and not in_replay:
            from .mismatch import explain

            mismatch = explain(self, call)
            self.mismatch = self.mismatch or mismatch
            raise self.blocked_by(EvalError(mismatch.message(), reason="not recorded"))
        if refusal := refuse_to_send(self, call):
            raise self.blocked_by(refusal)
        self.permit_spending(priced=call.model is not None)

    def path_of(self, call: Call) -> str:
        return self.playback.track(self.playback.juror_of(call)).path if self.playback else ""

    def repair(self) -> str:
        return f"Restore it from git, or record it again:\n  {self.command('rerecord')}"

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
        own = self.playback.tracks.get(None) if self.playback and self.mode != "rerecord" else None
        timing = own.cassette.timing if own else None
        return self.timeline.spans(self.own_calls, timing, reader)

    def estimate(self) -> Estimate | None:
        """In a dry run, and for a stale replay: what recording would take."""
        if not (self.mismatch or self.settings.dry_run):
            return None
        from .estimate import estimate

        return estimate(self)

    def timing(self) -> Timing | None:
        return self.timeline.worth_keeping(self.spans())

    def save(self, *, whole: bool, missed: Sequence[str] = ()) -> None:
        """A row that is not `whole` loses nothing. `missed` is why its test missed."""
        if self.playback and self.mode in ("record", "rerecord"):
            from .saving import save

            save(self.playback, whole=whole, missed=missed)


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
