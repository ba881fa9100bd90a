"""History from the baselines that were committed to git."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from ...core.errors import EvalError, StoredFileError
from ...core.wording import listed
from ..baseline import ModelVariant, parse_baseline
from .git import ADVICE, Blobs, Commit, baseline_commits, blobs, git
from .timeline import History, Point, Result, Series

SHALLOW = (
    "This clone is shallow, so older commits are missing. Run `git fetch --unshallow`, or give "
    "actions/checkout `fetch-depth: 0`."
)


@dataclass(eq=False)
class File:
    """One baseline through its renames. `path` is the last that it had."""

    path: str


State = dict[File, str]  # the blob of each baseline at a commit


@contextmanager
def history_of_baselines(last: int | None) -> Iterator[History]:
    """Of the baselines under the current folder. git keeps running while the history is used."""
    shallow, folder, *_ = git("rev-parse", "--is-shallow-repository", "--show-prefix").split("\n")
    with blobs() as store:
        reader = _Reader(store, folder)
        states = reader.states()
        shown = states[-last:] if last else states
        points = [reader.point(commit, state) for commit, state in shown]
        notes = [SHALLOW] * (shallow == "true") + reader.notes()
        if not any(point.results for point in points):
            raise EvalError(
                "No readable baseline has been committed under this folder. Add baseline=True to "
                "a golden marker, run `pytest --snapshot-update` and commit the result. "
                + " ".join([ADVICE, *notes])
            )
        is_cut = shallow == "true" or len(shown) < len(states)
        yield History(points, "commit", notes, is_cut, reader.origin)


class _Reader:
    def __init__(self, store: Blobs, folder: str) -> None:
        self.store, self.folder = store, folder
        self.commits: dict[str, Commit] = {}
        self.files: dict[str, File] = {}  # by every path that each has had
        self.unreadable: defaultdict[File, dict[str, str]] = defaultdict(dict)  # blob -> commit
        self.row_sets: dict[Set[str], Set[str]] = {}
        self.results = cache(self.read_results)
        self.branch = cache(lambda main, tip: baseline_commits(f"{main}..{tip}"))

    def states(self) -> list[tuple[Commit, State]]:
        """The whole repository is read, since the project may have moved to this folder."""
        state: State = {}
        states = []
        for commit in baseline_commits("HEAD"):
            self.commits[commit.id] = commit
            state = dict(state)
            for change in commit.changes:
                file = self.files.get(change.old_path)
                if not file or file.path != change.old_path:
                    file = File(change.path)
                self.files[change.path], file.path = file, change.path
                state[file] = change.blob or ""
            states.append((commit, state))
        ours: list[tuple[Commit, State]] = []
        for commit, state in states:
            here = {file: blob for file, blob in state.items() if blob and self.is_ours(file)}
            if here != (ours[-1][1] if ours else {}):
                ours.append((commit, here))
        return ours

    def is_ours(self, file: File) -> bool:
        """Other tools have such files too, as in `.secrets.baseline`. Ours lie two folders deep."""
        return file.path.startswith(self.folder) and file.path.count("/") >= 2

    def point(self, commit: Commit, state: State) -> Point:
        results: dict[Series, Result] = {}
        for file, blob in state.items():
            if (found := self.results(blob)) is None:
                self.unreadable[file].setdefault(blob, commit.id[:7])
            source = file.path.removeprefix(self.folder)
            name = re.sub(r"^(.*-)?test_", "", PurePosixPath(source).name.partition(".")[0])
            results |= {Series(source, name, *setup): each for setup, each in (found or {}).items()}
        return Point(commit.id[:7], commit.id, commit.date, commit.subject, results)

    def read_results(self, blob: str | None) -> dict[ModelVariant, Result] | None:
        try:
            runs = parse_baseline(self.store.read(blob), blob) if blob else {}
        except StoredFileError:
            return None
        results = {}
        for setup in dict.fromkeys(key[:2] for key, rows in runs.items() if rows):
            repeats = [rows for key, rows in runs.items() if key[:2] == setup]
            misses = [(row, why[0]) for rows in repeats for row, why in rows.items() if why]
            cases, ids = sum(map(len, repeats)), frozenset[str]().union(*repeats)
            shared_ids = self.row_sets.setdefault(ids, ids)  # most commits add and remove no row
            results[setup] = Result(cases - len(misses), cases, shared_ids, dict(misses))
        return results

    def origin(self, point: Point, series: Series, row: str) -> Point:
        file = self.files[self.folder + series.source]

        def passes(blob: str | None) -> bool | None:
            result = (self.results(blob) or {}).get((series.model, series.variant))
            return result.passes(row) if result else None

        commit = self.commits[str(point.commit)]
        while branch := commit.parents[1:] and self.branch(*commit.parents[:2]):
            turns = [
                (each, passes(change.blob))
                for each in branch
                for change in each.changes
                if self.files.get(change.path) is file
                and passes(change.old_blob) != passes(change.blob)
            ]
            if not turns or turns[-1][1] is not False:  # so the merge itself broke the row
                break
            commit = turns[-1][0]
        return self.point(commit, {})

    def notes(self) -> list[str]:
        return [
            f"{file.path.removeprefix(self.folder)} is left out where it is damaged, conflicted or "
            f"of a newer format: {listed([*commits.values()])}."
            for file, commits in self.unreadable.items()
        ]
