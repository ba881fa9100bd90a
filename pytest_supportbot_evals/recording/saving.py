"""What a session leaves in its cassettes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .model_calls import is_applications_model_call
from .store.cassette import Cassette, Entry, answer_id, substance
from .track import Track, by_key

if TYPE_CHECKING:
    from .call import Call
    from .playback import Playback


def save(playback: Playback, *, whole: bool, missed: Sequence[str]) -> None:
    """Write the files that changed. A row that is not `whole` loses nothing."""
    session = playback.session
    playback.readable_tracks(None, *(session.jury if playback.run.folder.root else ()))
    playback.readable_tracks(*playback.judges_in_main)
    has_recording = any(track.cassette.calls for track in playback.tracks.values())
    if session.mode == "rerecord" and not whole and has_recording:
        if playback.run.budget.refusal(priced=True):
            return  # the run was cut short, and the next one resumes from the journal
    else:
        # The row's own file comes last, since in format 1 it has the judges' only copy.
        for juror in sorted(playback.tracks, key=lambda juror: juror is None):
            save_track(playback, juror, whole=whole, missed=missed)
    for juror in playback.tracks if playback.run.folder.root and not session.shared else ():
        if whole or juror in playback.journals:
            journal, resumable = playback.journal(juror)
            if whole or session.mode == "rerecord" or not resumable:
                journal.discard()


def save_track(
    playback: Playback, juror: str | None, *, whole: bool, missed: Sequence[str]
) -> None:
    session, track = playback.session, playback.tracks[juror]
    own = [call for call in session.calls if call.recorded and playback.juror_of(call) == juror]
    kept = [c for c in own if c.finished and (not c.error or c.excused or c.ask_again)]
    entries = [graded(call, missed) if whole else call.entry() for call in kept]
    entries += left_as_they_are(playback, juror, own, kept, whole=whole)
    new, old = Cassette(entries, playback.about_track(juror)), track.cassette
    if not (entries or track.raw is not None) or is_unchanged(track, new, kept):
        return
    if session.mode == "rerecord" and playback.run.folder.root:
        note_replaced(playback, juror, kept, entries)
    if juror is None and entries:
        timed = whole and any(call.live for call in kept)
        new.timing = playback.run.redactor.stored(session.timing() if timed else old.timing)
    track.raw = playback.run.folder.save(track.path, new, track.raw, playback.row_input)
    playback.run.reuse.saved(track.path, old, new)
    track.cassette, track.outdated = new, False


def graded(call: Call, missed: Sequence[str]) -> Entry:
    """A replay cannot see what was redacted, so it is told how the test went that did see it."""
    entry, row = call.entry(), call.session.row
    if call.live and missed and "redacted" in entry:
        entry = entry | {"missed": call.session.run.redactor.stored(list(missed))}
    if row and call.is_unverified_for(row):
        entry = entry | {"graded_by": row.grading_digest}
    return entry


def left_as_they_are(
    playback: Playback, juror: str | None, own: list[Call], kept: list[Call], *, whole: bool
) -> list[Entry]:
    """The recorded calls that were not played, and that may be needed again."""
    session, unplayed = playback.session, list(playback.tracks[juror].unplayed.values())
    if juror and juror not in session.jury:
        return unplayed
    if whole and not session.at_import:
        # If the application made no call at all, a cache of its own may have answered.
        if not session.calls:
            return [entry for entry in unplayed if "model" in entry]
        return [] if session.application_calls else [*filter(is_applications_model_call, unplayed)]
    if session.mode == "rerecord":
        anew, key = {call.key for call in kept}, playback.run.matcher.key
        return [entry for entry in unplayed if key(entry["kind"], entry["request"]) not in anew]
    answered = {call.key for call in kept}
    return unplayed + [c.superseded for c in own if c.superseded and c.key not in answered]


def is_unchanged(track: Track, new: Cassette, kept: list[Call]) -> bool:
    old = track.cassette
    if track.outdated or new.about != old.about or len(new.calls) != len(old.calls):
        return False
    if {*map(id, new.calls)} == {*map(id, old.calls)}:
        return True
    may_be_equal = all(c.stored or c.superseded or c.session.mode == "rerecord" for c in kept)
    return may_be_equal and substance(new.calls) == substance(old.calls)


def note_replaced(
    playback: Playback, juror: str | None, kept: list[Call], entries: list[Entry]
) -> None:
    """Copies of the old answer in other cassettes must not be handed out again."""
    track, reuse = playback.tracks[juror], playback.run.reuse
    former = [held for namesake, held in playback.namesakes(juror) if namesake.left_over]
    former.append(by_key(track.cassette.calls, playback.run.matcher))
    for call, entry in zip(kept, entries, strict=False):
        olds = [old for held in former for old in held.get(call.key, ()) if call.model]
        answers = {answer for old in olds for answer in (answer_id(old), *old.get("replaces", ()))}
        if copied := sorted(a for a in answers if reuse.is_held_elsewhere(a, track.path)):
            entry["replaces"] = copied
