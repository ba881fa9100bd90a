"""A suite's baseline: the outcome that was accepted for each of its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import StoredFileError
from ..core.files import CONFLICT_MARKER, damaged, digest, parse_versioned, write_atomically

if TYPE_CHECKING:
    from ..core.record import CaseResult

FORMAT = 1
MISS = "miss: "
REPAIR = "Restore it from git, or delete it and run the whole suite with --snapshot-update."

ModelVariant = tuple[str | None, str | None]  # model and variant
Rows = dict[str, list[str]]  # row id -> the reasons of its miss, none for a pass
Runs = dict[tuple[str | None, str | None, int], Rows]  # by model, variant and repeat


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.runs: Runs = {}
        self.sides: list[Runs] = []  # of a merge conflict
        self.read()

    def read(self) -> None:
        try:
            raw = self.path.read_bytes()
            self.sides = conflicting_sides(raw, self.path)
            self.runs = merged(*self.sides) if self.sides else parse_baseline(raw, self.path)
        except FileNotFoundError:
            self.runs, self.sides = {}, []
        except OSError as problem:
            raise damaged(self.path, "baseline", f"is damaged ({problem!r})", REPAIR) from None

    def accepted(self, case: Mapping[str, Any]) -> list[str] | None:
        return accepted_in(self.runs, case)

    def removed(self, setups: Iterable[ModelVariant], ids: Iterable[str]) -> list[str]:
        setups = set(setups)
        listed = {row for key, rows in self.runs.items() if key[:2] in setups for row in rows}
        return sorted(listed.difference(ids))

    def update(
        self,
        cases: list[CaseResult],
        whole: set[ModelVariant],
        ids: set[str],
        *,
        only_new: bool,
    ) -> bool:
        """Accept these outcomes. Rows that are gone leave only where the suite ran `whole`."""

        def change() -> None:
            graded = {(c["model"], c["variant"]) for c in cases if c["outcome"] != "skipped"}
            for case in cases:
                if case["outcome"] == "pass" or (case["tolerated"] and case["outcome"] == "miss"):
                    self.accept(case, only_new=only_new)
                elif case["outcome"] == "skipped" and not only_new:
                    for key, rows in self.runs.items():
                        if key[:2] == (case["model"], case["variant"]) and key[:2] in graded:
                            rows.pop(case["id"], None)
            for key, rows in self.runs.items():
                if key[:2] in whole and not only_new:
                    self.runs[key] = {row: entry for row, entry in rows.items() if row in ids}

        return self.edit(change)

    def drop_fixed(self, cases: list[CaseResult]) -> None:
        """Stop accepting the misses that no longer occur. No miss is added."""

        def change() -> None:
            for case in sorted(cases, key=lambda case: -case["repeat"]):  # they fall back on 0
                left = [old for old in self.accepted(case) or () if old not in case["fixed"]]
                key = case["model"], case["variant"], case["repeat"]
                self.runs.setdefault(key, {})[case["id"]] = left

        self.edit(change)

    def edit(self, change: Callable[[], None]) -> bool:
        """True if the file is now different."""
        from tempfile import gettempdir

        from filelock import FileLock

        with FileLock(Path(gettempdir(), f"supportbot-evals-{digest(str(self.path), 16)}.lock")):
            self.read()  # another run may have updated other rows meanwhile
            before = None if self.sides else self.text()
            change()
            if (after := self.text()) != before:
                write_atomically(self.path, after)
            return after != before

    def accept(self, case: CaseResult, *, only_new: bool) -> None:
        setup, row = (case["model"], case["variant"]), case["id"]
        rows = self.runs.setdefault((*setup, case["repeat"]), {})
        if only_new and row in rows:
            return
        if case["repeat"] == 0 and rows.get(row, case["reasons"]) != case["reasons"]:
            for key, other_repeat in self.runs.items():  # or a fixed miss stays accepted there
                if key[:2] == setup:
                    other_repeat.pop(row, None)
        rows[row] = case["reasons"]

    def text(self) -> str:
        from syrupy.extensions.json import JSONSnapshotExtension

        runs = [
            {
                "model": key[0],
                "variant": key[1],
                "repeat": key[2],
                "rows": {row: written_entry(reasons) for row, reasons in self.runs[key].items()},
            }
            for key in sorted(self.runs, key=lambda key: (key[0] or "", key[1] or "", key[2]))
        ]
        return str(JSONSnapshotExtension().serialize({"format": FORMAT, "runs": runs}))


def accepted_in(runs: Runs, case: Mapping[str, Any]) -> list[str] | None:
    """None if the row is not there. Repeats that are not are held to the first."""
    for repeat in (case["repeat"], 0):
        rows = runs.get((case["model"], case["variant"], repeat), {})
        if case["id"] in rows:
            return rows[case["id"]]
    return None


def conflicting_sides(raw: bytes, path: Path) -> list[Runs]:
    """Those between the markers have what git merged by itself, but may not be whole JSON."""
    for ask_git in (False, True) if CONFLICT_MARKER.search(raw) else ():
        from ..core.conflicts import sides_of

        if sides := sides_of(path, raw, ask_git=ask_git):
            with suppress(StoredFileError):
                return [parse_baseline(side, path) for side in (sides.ours, sides.theirs)]
    return []


def merged(ours: Runs, theirs: Runs) -> Runs:
    """Until a row runs again, a miss is accepted only if neither side holds it to a pass."""
    runs = {key: theirs.get(key, {}) | ours.get(key, {}) for key in ours | theirs}
    for key, rows in theirs.items():
        runs[key] |= {row: [] for row, reasons in rows.items() if not reasons}
    return runs


def parse_baseline(raw: bytes, path: Path | str) -> Runs:
    content = parse_versioned(raw, path, "baseline", FORMAT, lambda: REPAIR)
    try:
        return {
            (run["model"], run["variant"], int(run["repeat"])): {
                row: [] if entry == "pass" else read_entry(entry)
                for row, entry in run["rows"].items()
            }
            for run in content["runs"]
        }
    except (LookupError, TypeError, ValueError, AttributeError) as problem:
        raise damaged(path, "baseline", f"is damaged ({problem!r})", REPAIR) from None


def written_entry(reasons: list[str]) -> str | list[str]:
    lines = [MISS + reason for reason in reasons] or ["pass"]
    return lines if len(lines) > 1 else lines[0]


def read_entry(entry: Any) -> list[str]:
    lines = [entry] if isinstance(entry, str) else list(entry)
    if not all(line.startswith(MISS) for line in lines):
        raise ValueError(f"{entry!r} is neither pass nor a miss")
    return [line.removeprefix(MISS) for line in lines]
