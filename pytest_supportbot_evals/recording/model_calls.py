"""What it means when the application has called no model in a row."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.errors import EvalError
from .addresses import as_entry

if TYPE_CHECKING:
    from .session import RecordingSession
    from .store.cassette import Entry


def is_applications_model_call(entry: Entry) -> bool:
    return "model" in entry and entry["kind"] in ("model", "http")


def called_a_model(session: RecordingSession) -> bool:
    return any(call.model and call.role == "application" for call in session.calls)


def answered_by_a_cache(session: RecordingSession) -> EvalError | None:
    """`rerecord` promises new answers, and would pass on the old ones."""
    if session.mode != "rerecord" or not session.playback or called_a_model(session):
        return None
    tracks = session.playback.readable_tracks(None)
    if not any(is_applications_model_call(e) for track in tracks for e in track.cassette.calls):
        return None
    return EvalError(
        "This row called a model when it was recorded, and now calls none. The likely cause is an "
        "application cache: switch it off in tests, and run the command again. If the row no "
        f"longer needs a model, delete {session.path}.",
        reason="application cache",
    )


def possible_bots(session: RecordingSession) -> list[str]:
    """The recorded services that may be the bot itself, as nobody has said that they are tools."""
    if called_a_model(session):
        return []
    servers = {call.server for call in session.calls if call.server and call.recorded}
    return sorted(as_entry(*each) for each in servers if not session.run.frozen.lists(*each))
