"""Requests that change something in another service: any but GET, and not to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.errors import EvalError

if TYPE_CHECKING:
    from .session import RecordingSession

READS = ("GET", "HEAD", "OPTIONS")


def is_write(request: dict[str, Any]) -> bool:
    """Of a request that is not to a model."""
    return request.get("method", "GET") not in READS


def no_longer_sent(session: RecordingSession) -> EvalError | None:
    """A replay does not notice by itself that the application has stopped doing something."""
    if session.settings.dry_run or session.mode != "replay" or not session.playback:
        return None
    unplayed = [e for t in session.playback.readable_tracks(None) for e in t.unplayed.values()]
    writes = [e["request"] for e in unplayed if "model" not in e and is_write(e["request"])]
    if not writes:
        return None
    from .housekeeping import is_housekeeping
    from .mismatch import name_of

    dropped = [
        name_of(request)
        for request in writes
        if (request["method"], request["path"]) not in session.unrecorded
        and not is_housekeeping(request)
    ]
    if not dropped:
        return None
    return EvalError(
        f"The application sent {', '.join(dict.fromkeys(dropped))} when this row was recorded, "
        f"and no longer does. If that is intended, run:\n  {session.command('record')}",
        reason="recorded write not sent",
    )
