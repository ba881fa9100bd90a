"""A replay on redacted replies must not pass where the real ones would not, or send them on."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from ..core.errors import EvalError

if TYPE_CHECKING:
    from .call import Call
    from .session import RecordingSession


def missed_when_recorded(session: RecordingSession) -> list[str]:
    """Why the row missed on the real replies, if it is now replayed on redacted ones."""
    recorded = (call.stored.get("missed", ()) for call in session.calls if call.stored)
    return list(dict.fromkeys(str(reason) for reasons in recorded for reason in reasons))


def unverified(session: RecordingSession) -> EvalError | None:
    """A new assertion, such as one that looks for a leak, could hold only of the stand-in."""
    row = session.row
    if session.mode != "replay" or not (
        row and any(c.is_unverified_for(row) for c in session.calls)
    ):
        return None
    return EvalError(
        "The test or its row has changed since it was recorded. The recorded replies have "
        "stand-ins for personal data, so a replay cannot tell whether it still passes. "
        f"To ask for those replies again, run:\n  {session.command('record')}",
        reason="changed test on redacted replies",
    )


def refuse_to_send(session: RecordingSession, call: Call) -> EvalError | None:
    """A live service would act on a made-up address or number."""
    if call.model or not session.run.redactor.personal:
        return None
    given = [each for before in session.calls if before.stored for each in before.stand_ins]
    sent = json.dumps(call.request, ensure_ascii=False) if given else ""
    if not any(len(stand_in) > 3 and stand_in in sent for stand_in in given):
        return None
    return EvalError(
        "This request holds a stand-in for personal data that an earlier reply had, so it was not "
        f"sent. To record the whole row again, run:\n  {session.command('rerecord')}",
        reason="stand-in not sent",
    )
