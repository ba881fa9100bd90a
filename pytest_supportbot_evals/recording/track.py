"""One cassette file while a row plays it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import StoredFileError
from .matching import Matcher, identical
from .store.cassette import FORMAT, Cassette, Entry

if TYPE_CHECKING:
    from ..core.conflicts import Sides
    from ..core.record import Mode
    from .run_context import RunContext


CONFLICTED = "cassette has a merge conflict"


class Track:
    def __init__(self, path: str, raw: bytes | None, cassette: Cassette, matcher: Matcher) -> None:
        self.path, self.raw, self.cassette, self.matcher = path, raw, cassette, matcher
        self.outdated = cassette.format != FORMAT  # to be written anew, even with the same calls
        self.unplayed = {id(entry): entry for entry in cassette.calls}
        self.by_key: dict[str, deque[Entry]] | None = None
        self.keyed_at = 0

    def take_identical(self, kind: str, request: dict[str, Any]) -> Entry | None:
        """The next call, if it is this one to the letter."""
        if self.by_key is None and (entry := next(iter(self.unplayed.values()), None)):
            same = entry["kind"] == kind and identical(entry["request"], request)
            if same and "unusable" not in entry:
                return self.unplayed.pop(id(entry))
        return None

    def take(self, key: str) -> Entry | None:
        if self.by_key is None or self.keyed_at != self.matcher.redactor.version:
            self.keyed_at = self.matcher.redactor.version
            self.by_key = by_key(self.unplayed.values(), self.matcher)
        waiting = self.by_key.get(key)
        return self.unplayed.pop(id(waiting.popleft())) if waiting else None


def by_key(entries: Iterable[Entry], matcher: Matcher) -> dict[str, deque[Entry]]:
    keyed: dict[str, deque[Entry]] = {}
    for entry in entries:
        if "unusable" not in entry:
            keyed.setdefault(matcher.key(entry["kind"], entry["request"]), deque()).append(entry)
    return keyed


def beyond(held: list[Entry], entries: list[Entry], matcher: Matcher) -> list[Entry]:
    """The usable `entries` that answer a request which those `held` do not."""
    known = by_key(held, matcher)
    return [
        entry
        for key, equal in by_key(entries, matcher).items()
        for entry in list(equal)[len(known.get(key, ())) :]
    ]


def load_track(run: RunContext, path: str, mode: Mode, command: Callable[[Mode], str]) -> Track:
    """A file that is not there is empty. So is a damaged one in `rerecord`, which replaces it."""

    def repair() -> str:
        return f"Restore it from git, or record it again:\n  {command('rerecord')}"

    if (raw := run.folder.raw(path, repair)) is None:
        return Track(path, None, Cassette([]), run.matcher)
    try:
        return Track(path, raw, Cassette.parse(raw, path, run.folder.parts, repair), run.matcher)
    except StoredFileError as problem:
        if problem.reason != "damaged cassette":
            raise
        from ..core.conflicts import sides_of

        sides = sides_of(Path(path), raw, ask_git=mode != "replay")
        if sides and mode == "replay":
            advice = f"To resolve the conflict, run:\n  {command('record')}"
            message = f"The cassette {path} has a merge conflict. {advice}"
            raise StoredFileError(message, reason=CONFLICTED) from None
        both = sides and both_sides(run, path, sides)
        if not both and mode != "rerecord":
            raise
    track = Track(path, raw, both or Cassette([]), run.matcher)
    track.outdated = True
    return track


def both_sides(run: RunContext, path: str, sides: Sides) -> Cassette | None:
    """Our calls, and those of theirs that we lack."""
    versions = []
    for raw in (sides.ours, sides.theirs):
        with suppress(StoredFileError):
            versions.append(Cassette.parse(raw, path, run.folder.parts))
    calls: list[Entry] = []
    for version in versions:
        # Format 1 cannot tell whether an answer still stands beside its own request.
        trusted = sides.exact or version.format > 1
        entries = [entry for entry in version.calls if trusted or "model" not in entry]
        calls += beyond(calls, entries, run.matcher)
        calls += [entry for entry in entries if "unusable" in entry]
    return Cassette(calls, versions[0].about) if versions else None
