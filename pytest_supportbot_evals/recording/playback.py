"""Where a session's answers come from: its own cassettes, a killed run, or other cassettes."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.errors import StoredFileError
from ..core.personal import MASK
from .call import Call
from .row_identity import input_digest
from .store.cassette import Cassette, Entry, answer_id
from .store.journal import Journal
from .track import Track, beyond, by_key, load_track
from .writes import is_write

if TYPE_CHECKING:
    from ..core.record import Mode
    from .reuse import Namesake
    from .session import RecordingSession


class Playback:
    """A track is the row's own file (None), or the file of one of its judges."""

    def __init__(self, session: RecordingSession, path: str) -> None:
        self.session, self.run, self.path = session, session.run, path
        self.tracks: dict[str | None, Track] = {}
        self.judges_in_main: dict[str, list[Entry]] = {}  # where format 1 has them
        self.asked: defaultdict[str, list[Call]] = defaultdict(list)  # by key
        self.not_keyed: list[Call] = []
        self.journals: dict[str | None, tuple[Journal, dict[tuple[str, int], Entry]]] = {}
        self.borrowed: dict[str | None, list[tuple[Namesake, dict[str, deque[Entry]]]]] = {}

    @property
    def mode(self) -> Mode:
        """A dry run looks for answers as `record` does."""
        return "record" if self.run.settings.dry_run else self.session.mode

    @cached_property
    def about(self) -> dict[str, Any]:
        about, row = self.run.redactor.stored(self.session.about), self.session.row
        return dict(about, input=input_digest(row.case, self.run.redactor)) if row else dict(about)

    def about_track(self, juror: str | None) -> dict[str, Any]:
        return self.about | {"judge": self.run.redactor.text(juror)} if juror else self.about

    def juror_of(self, call: Call) -> str | None:
        return call.model if call.kind == "judge" and self.run.folder.root else None

    def track(self, juror: str | None = None) -> Track:
        """Raises StoredFileError."""
        if juror in self.tracks:
            return self.tracks[juror]
        if juror:
            self.track()
        path = self.run.folder.path_for(self.path, juror)
        track = load_track(self.run, path, self.mode, self.session.command)
        if juror and track.raw is None and juror in self.judges_in_main:
            track = Track(path, None, Cassette(self.judges_in_main[juror], format=1), track.matcher)
        elif not juror and track.outdated and self.run.folder.root:
            for entry in [entry for entry in track.cassette.calls if entry["kind"] == "judge"]:
                self.judges_in_main.setdefault(str(entry.get("model")), []).append(entry)
                del track.unplayed[id(entry)]
        self.tracks[juror] = track
        return track

    def readable_tracks(self, *jurors: str | None) -> list[Track]:
        tracks = []
        for juror in jurors:
            with suppress(StoredFileError):  # a call that needs it reports it
                tracks.append(self.track(juror))
        return tracks

    def match(self, call: Call) -> None:
        """Give the call its stored answer, if it has one that this mode may use."""
        juror = self.juror_of(call)
        track, mode = self.track(juror), self.mode
        if mode == "replay" and (entry := self.next_answer(call, track)):
            self.not_keyed.append(call)
            call.take(entry)
            return
        call.learn_credentials()
        entry = self.own_answer(call, track) if mode != "rerecord" else None
        if entry:
            call.take(entry)
            if mode == "record" and not self.is_reusable(call):
                call.superseded = entry
                call.take(None)
        for before in self.not_keyed:
            self.asked[before.key].append(before)
        self.not_keyed.clear()
        call.earlier = sum(not before.error for before in self.asked[call.key])
        self.asked[call.key].append(call)
        if call.live and mode != "replay":
            for found in self.other_answers(call, juror):
                call.take(found)
                if self.is_reusable(call):
                    break
                call.take(None)
        if dry_run := self.run.settings.dry_run:
            call.would_go_live = call.live or dry_run != "record"
            if call.live:
                call.take(call.superseded)

    def next_answer(self, call: Call, track: Track) -> Entry | None:
        """The quick way, for a row that makes its recorded calls in their order."""
        if not call.model:
            call.learn_credentials()
        if entry := track.take_identical(call.kind, call.request):
            call.request = entry["request"]  # which shares its messages with the other turns
        elif self.run.redactor.personal and (first := next(iter(track.unplayed.values()), None)):
            masked = self.run.matcher.masked_like(first["request"], call.request)
            entry = track.take_identical(call.kind, masked)
        return entry

    def own_answer(self, call: Call, track: Track) -> Entry | None:
        if (entry := track.take(call.key)) or not track.unplayed:
            return entry
        for request in self.run.matcher.other_forms(call.request):
            if entry := track.take(key := self.run.matcher.key(call.kind, request)):
                call.request, call.key = request, key
                return entry
        if self.session.mode == "record" and self.restores_a_part(call, track):
            return track.take(call.key)
        return None

    def restores_a_part(self, call: Call, track: Track) -> bool:
        """One branch may have deleted a shared prompt while another began to use it."""
        lost = [entry for entry in track.unplayed.values() if "unusable" in entry]
        if not (lost and track.raw and (parts := self.run.folder.parts)):
            return False
        sent = {"model": call.model, "request": self.run.matcher.read(call.request).stored}
        Cassette([sent]).text(parts, self.row_input)
        again = load_track(self.run, track.path, self.mode, self.session.command).cassette
        for fresh in beyond(track.cassette.calls, again.calls, self.run.matcher):
            same = (e for e in lost if "unusable" in e and answer_id(e) == answer_id(fresh))
            if entry := next(same, None):
                entry.clear()
                entry.update(fresh)
        track.by_key = None
        self.run.folder.released |= parts.intact  # in case the request is never saved
        return True

    @property
    def row_input(self) -> str:
        return self.session.row.input_text(self.run.redactor) if self.session.row else ""

    def is_reusable(self, call: Call) -> bool:
        """By a mode that can ask again."""
        entry, row = call.stored, self.session.row
        assert entry is not None
        if "ask_again" in entry:
            return False
        if "model" in entry:
            return not (row and call.is_unverified_for(row))
        if "redacted" not in entry and not call.stand_ins:
            return True
        # The next live call may need the real value. But no write is sent again just for that.
        return is_write(call.request) and MASK not in str(entry.get("response"))

    def other_answers(self, call: Call, juror: str | None) -> Iterator[Entry]:
        if not self.run.folder.root:
            return
        if entry := self.journal(juror)[1].get((call.key, call.earlier)):
            yield entry | {"request": self.run.matcher.read(call.request).stored}
        if self.mode == "rerecord":
            return
        own = self.track().cassette
        is_new_row = not own.calls or own.about.get("input") not in (None, self.about.get("input"))
        if call.model or is_new_row:
            for namesake, held in self.namesakes(juror):
                equal = held.get(call.key, ())
                if len(equal) > call.earlier and (call.model or namesake.left_over):
                    yield from filter(self.run.reuse.is_current, [equal[call.earlier]])
        if call.model:
            yield from self.run.reuse.answers_to(call.kind, call.request, self.about, call.earlier)

    def namesakes(self, juror: str | None) -> list[tuple[Namesake, dict[str, deque[Entry]]]]:
        if juror not in self.borrowed:
            reuse, path = self.run.reuse, self.track(juror).path
            self.borrowed[juror] = [
                (each, by_key(reuse.cassette(each.path).calls, self.run.matcher))
                for each in reuse.namesakes(self.about_track(juror), path)
            ]
        return self.borrowed[juror]

    def journal(self, juror: str | None) -> tuple[Journal, dict[tuple[str, int], Entry]]:
        if juror not in self.journals:
            assert self.run.folder.root is not None
            path = self.run.folder.path_for(self.path, juror)
            journal = Journal(self.run.folder.root, path, shared=self.session.shared)
            modes = ("rerecord",) if self.mode == "rerecord" else ("record", "rerecord")
            self.journals[juror] = journal, journal.read(modes)
        return self.journals[juror]

    def answered(self, call: Call) -> None:
        if self.run.folder.root:
            journal, _ = self.journal(self.juror_of(call))
            journal.add(self.mode, call.key, call.earlier, call.entry())
