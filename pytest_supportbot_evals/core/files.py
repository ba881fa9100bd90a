"""Reading and writing the files that users keep: cassettes, baselines, records and reports."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from .errors import StoredFileError

PORTABLE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}")
HOME = f"{Path('~').expanduser()}{os.sep}"
CONFLICT_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)


def digest(text: str, length: int = 8) -> str:
    return sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:length]


def portable_name(text: str) -> str:
    """A file name that no other text gets, on any file system and in any locale."""
    if PORTABLE_NAME.fullmatch(text):
        return text
    readable = re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-")[:60]
    return f"{readable or 'x'}.{digest(text)}"


def write_atomically(path: Path, text: str | Iterable[str]) -> None:
    """A long text can come in pieces, so that it is never held whole."""
    with replacing(path) as draft, draft.open("wb") as file:
        for piece in [text] if isinstance(text, str) else text:
            # A lone surrogate becomes its \u escape, which JSON reads back.
            file.write(piece.encode("utf-8", "backslashreplace"))


@contextmanager
def replacing(path: Path, suffix: str = ".tmp") -> Iterator[Path]:
    """Readers, and a run that is killed, see the old file or the new one and never a part."""
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/null, which must stay what it is
            yield path
            return
        target = path.resolve() if path.is_symlink() else path
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.parent / f".{os.getpid()}-{threading.get_ident()}{suffix}"
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as problem:
        raise StoredFileError(
            f"Could not write {path}: {problem.strerror}. Any earlier version is unchanged. "
            "Free some space or fix the path, then run the same command again.",
            reason="file not written",
        ) from None


def damaged(path: Path | str, kind: str, cause: str, repair: str) -> StoredFileError:
    return StoredFileError(f"The {kind} {path} {cause}. {repair}", reason=f"damaged {kind}")


def read_versioned(
    path: Path | str, kind: str, version: int, repair: Callable[[], str]
) -> dict[str, Any]:
    """Read a JSON file with a `format` number. A missing file raises `FileNotFoundError`."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - replay opens one file a row
        return parse_versioned(file.read(), path, kind, version, repair)


def parse_versioned(
    raw: bytes, path: Path | str, kind: str, version: int, repair: Callable[[], str]
) -> dict[str, Any]:
    try:
        content = json.loads(raw)
    except (ValueError, RecursionError) as problem:
        conflicted = CONFLICT_MARKER.search(raw)
        cause = "has an unresolved merge conflict" if conflicted else f"is damaged ({problem})"
        raise damaged(path, kind, cause, repair()) from None
    found = content.get("format") if isinstance(content, dict) else None
    if type(found) is not int or found < 1:
        raise damaged(path, kind, f"is damaged or is not a {kind} (no format number)", repair())
    if found > version:
        raise StoredFileError(
            f"The {kind} {path} has format {found}, which is newer than this release reads "
            f"({version}). Upgrade pytest-supportbot-evals.",
            reason=f"newer {kind} format",
        )
    return dict(content)


def without_local_paths(text: str, root: Path) -> str:
    """Reasons and tracebacks go into baselines and reports, which other people read."""
    return text.replace(f"{root}{os.sep}", "").replace(HOME, f"~{os.sep}")
