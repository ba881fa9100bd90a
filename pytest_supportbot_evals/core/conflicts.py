"""The two versions of a file that git could not merge."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

CONFLICT = re.compile(
    rb"^(<{7,})(?: [^\n]*)?\r?\n(?P<ours>.*?)(?:^\|{7,}[^\n]*\n.*?)?^={7,}\r?\n"
    rb"(?P<theirs>.*?)^>{7,}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


class Sides(NamedTuple):
    """Unless they are `exact`, each also has the other's changes that git merged by itself."""

    ours: bytes
    theirs: bytes
    exact: bool


def sides_of(path: Path, raw: bytes, *, ask_git: bool = True) -> Sides | None:
    """None if the file has no conflict. Git has the exact sides until the file is staged."""
    if not (first := CONFLICT.search(raw)):
        return None
    if ask_git and (ours := staged(path, 2)) and (theirs := staged(path, 3)):
        return Sides(ours, theirs, exact=True)
    ours, theirs = (CONFLICT.sub(side, raw) for side in (rb"\g<ours>", rb"\g<theirs>"))
    return Sides(ours, theirs, exact=first[0].strip() == raw.strip())


def staged(path: Path, stage: int) -> bytes | None:
    import subprocess

    command = ["git", "cat-file", "blob", f":{stage}:./{path.name}"]
    try:
        done = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
