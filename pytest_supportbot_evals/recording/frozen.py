"""`eval_frozen`: in a live run, a service answers from its recordings and is sent nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from ..core.errors import EvalError
from .addresses import written
from .advice import serves_a_model
from .mismatch import name_of
from .scope import enclosing_call
from .track import by_key

if TYPE_CHECKING:
    from .call import Call
    from .playback import Playback
    from .session import RecordingSession
    from .store.cassette import Entry


def answer(session: RecordingSession, call: Call) -> None:
    """Give the call a recorded answer, or refuse it."""
    call.learn_credentials()
    playback, request = None if call.enclosed else session.playback, call.request
    if not (playback and (entry := recorded_answer(playback, call))):
        name = request.get("function") or name_of(request)
        record = f"Only `record` sends it new requests:\n  {session.command('record')}"
        refuse(session, f"{name} was not sent", record)
    call.take(entry)


def refuse_connection(session: RecordingSession, host: str, port: int | None) -> None:
    """Of a client that cannot be recorded. A model is never frozen."""
    if not serves_a_model(session, host, port):
        remedy = "Wrap the code in recorded(...), and add that function's name to eval_frozen."
        refuse(session, f"The connection to {written(host, port)} was refused", remedy)


def refuse(session: RecordingSession, what: str, remedy: str) -> NoReturn:
    enclosing = enclosing_call.get()
    if not session.playback:
        remedy = "A live=True suite has no recordings. To reach it, list it in eval_passthrough."
    elif enclosing and not enclosing.finished:
        remedy = f"Add {enclosing.request['function']}, whose result is recorded, to eval_frozen."
    message = f"{what}: it is in eval_frozen, and this row has no recorded answer to it. {remedy}"
    raise session.blocked_by(EvalError(message, reason="frozen request not recorded"))


def recorded_answer(playback: Playback, call: Call) -> Entry | None:
    """The row's own, or else one that it got on another repeat, model or variant."""
    run, track = playback.run, playback.track()
    if entry := playback.own_answer(call, track):
        return entry
    if equal := by_key(track.cassette.calls, run.matcher).get(call.key):
        return equal[-1]  # a live model may ask more often than the recorded one did
    earlier = sum(c.key == call.key for c in playback.session.calls if c.stored)
    for path in run.reuse.of_same_row(playback.about) if run.folder.root else ():
        if equal := by_key(run.reuse.cassette(path).calls, run.matcher).get(call.key):
            return equal[min(earlier, len(equal) - 1)]
    return None
