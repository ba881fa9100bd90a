"""Reading, writing and deleting the files of a cassette folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...core.errors import StoredFileError
from ...core.files import damaged, portable_name, write_atomically
from . import journal, parts
from .cassette import Cassette

GIT_ATTRIBUTES = """\
# GitHub folds the recordings in a pull request, and shows the prompts that they share.
*.json linguist-generated=true
_shared/prompts/*.json linguist-generated=false
"""


class CassetteFolder:
    """With no `root`, each cassette stands alone and holds all that it needs."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self.parts = parts.Parts(root, self.write) if root else None
        self.released: set[str] = set()  # parts that a cassette has stopped using
        # Set by a worker on another machine: the new text of each file, or None if it was deleted.
        self.outbox: dict[str, str | None] | None = None
        self.prepared = False

    def path_for(self, path: str, juror: str | None) -> str:
        """Each judge has a file of its own, which is all that a new rubric changes."""
        if juror is None:
            return path
        return f"{path.removesuffix('.json')}.judge-{portable_name(juror)}.json"

    def raw(self, path: str, repair: Callable[[], str] = str) -> bytes | None:
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - replay opens one a row
                return file.read()
        except FileNotFoundError:
            return None
        except OSError as problem:
            cause = f"cannot be read ({problem.strerror})"
            raise damaged(path, "cassette", cause, repair()) from None

    def readable(self, path: str) -> Cassette | None:
        with suppress(StoredFileError):
            if raw := self.raw(path):
                return Cassette.parse(raw, path, self.parts)
        return None

    def paths(self) -> Iterator[str]:
        """Of every cassette, in a fixed order."""
        for folder, folders, names in os.walk(self.root) if self.root else ():
            if folder == str(self.root):
                folders[:] = set(folders) - {parts.FOLDER, journal.FOLDER}
            folders.sort()
            yield from (f"{folder}/{name}" for name in sorted(names) if name.endswith(".json"))

    def save(
        self, path: str, cassette: Cassette, old: bytes | None, row_input: str
    ) -> bytes | None:
        """Returns what the file now holds. A cassette with no calls has no file."""
        text = cassette.text(self.parts, row_input) if cassette.calls else None
        self.write(Path(path), text)
        new = text.encode(errors="backslashreplace") if text else None
        if old:
            self.released |= parts.referred_to(old) - parts.referred_to(new or b"")
        return new

    def write(self, path: Path, text: str | None) -> None:
        """No text deletes the file."""
        if self.root and not self.prepared:
            self.prepared = True
            if not (self.root / ".gitattributes").exists():
                self.write(self.root / ".gitattributes", GIT_ATTRIBUTES)
        if text is None:
            with suppress(OSError):
                path.unlink()
        else:
            write_atomically(path, text)
        if self.root and self.outbox is not None:
            self.outbox[path.relative_to(self.root).as_posix()] = text

    def tidy(self) -> None:
        """After a recording. An old prompt goes with its last user, so git shows the edit."""
        assert self.root is not None
        journal.end_run(self.root)
        self.delete_unused_parts(self.released)

    def delete_unused_parts(self, candidates: Iterable[str]) -> list[str]:
        """Returns those that it deleted."""
        unused, paths = set(candidates), self.paths()
        while unused and (path := next(paths, None)):
            try:
                unused -= parts.referred_to(self.raw(path) or b"")
            except StoredFileError:  # it may use any of them
                return []
        assert self.parts is not None
        deleted = sorted(name for name in unused if self.parts.path(name).exists())
        for name in deleted:
            self.write(self.parts.path(name), None)
        return deleted
