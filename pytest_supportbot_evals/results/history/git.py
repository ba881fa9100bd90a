"""The few things that history asks of git."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...core.errors import EvalError

ADVICE = "Or give run records, as in `supportbot-evals history runs/*.json`."
LOG = (
    *("log", "--first-parent", "--diff-merges=first-parent", "--reverse", "--root"),
    *("--raw", "-z", "--no-abbrev", "--find-renames", "--format=%H %P%x00%cI%x00%s"),
    # Whatever the user's own configuration says:
    *("--no-relative", "--no-follow", "--no-show-signature", "--no-color", "--encoding=UTF-8"),
)
BASELINES = ":(top,glob)**/*.baseline"


class Change(NamedTuple):
    old_path: str
    path: str
    old_blob: str | None
    blob: str | None  # None: deleted


class Commit(NamedTuple):
    id: str
    parents: list[str]
    date: str
    subject: str
    changes: list[Change]


def git(*arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    except OSError:
        raise EvalError(f"History is read from git, which is not installed. {ADVICE}") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise EvalError(
            f"git could not give the history here ({cause.removeprefix('fatal: ')}). "
            f"Run this in a repository with committed baselines. {ADVICE}"
        )
    return done.stdout.decode(errors="replace")


def baseline_commits(revisions: str) -> list[Commit]:
    """Oldest first, along first parents: a merged branch is one change, made by its merge."""
    commits: list[Commit] = []
    fields = iter(git(*LOG, revisions, "--", BASELINES).split("\0"))
    for text in fields:
        if not (words := text.split()):
            continue
        if words[0].startswith(":"):
            old_blob, blob = (each if each.strip("0") else None for each in words[2:4])
            old_path = next(fields)
            path = next(fields) if words[4][0] == "R" else old_path
            commits[-1].changes.append(Change(old_path, path, old_blob, blob))
        else:
            commits.append(Commit(words[0], words[1:], next(fields), next(fields), []))
    return commits


class Blobs:
    """One process for all the files, since starting git takes longer than reading one."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self.requests, self.replies = process.stdin, process.stdout

    def read(self, blob: str) -> bytes:
        """Empty if this clone does not have it."""
        self.requests.write(f"{blob}\n".encode())
        self.requests.flush()
        size = self.replies.readline().split()[2:]
        return self.replies.read(int(size[0]) + 1)[:-1] if size else b""


@contextmanager
def blobs() -> Iterator[Blobs]:
    pipe = subprocess.PIPE
    with subprocess.Popen(["git", "cat-file", "--batch"], stdin=pipe, stdout=pipe) as process:
        yield Blobs(process)
