"""Which recordings rest on a shared fixture's answers, and whether this run makes them all."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from .leftovers import Leftovers
from .plan import Plan
from .suite import cassette_folder

Users = dict[str, list[str]]  # by test: a cassette folder, `#` and a repeat


class FixtureUsers:
    def __init__(self, root: Path, cassettes: Path, plan: Plan) -> None:
        self.cassettes, self.plan = cassettes, plan
        self.leftovers = Leftovers(root, plan)

    @cached_property
    def selected(self) -> dict[str, dict[str, set[str]]]:
        """The ids that this run has of each."""
        found: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for row in self.plan["rows"].values():
            suite = self.plan["suites"][row["test"]]
            folder = cassette_folder(suite["folder"], row["model"], row["variant"])
            found[row["test"]][f"{folder}#{row['repeat']}"].add(row["id"])
        return {test: dict(folders) for test, folders in found.items()}

    def joined(self, recorded: Any, tests: list[str]) -> Users:
        """Those that the cassette names and that still exist, and these tests of this run."""
        users = {test: set(self.selected[test]) for test in tests}
        for test, labels in recorded.items() if isinstance(recorded, dict) else ():
            kept = {each for each in labels if (self.cassettes / each.rpartition("#")[0]).is_dir()}
            if kept and not self.leftovers.test_is_gone(test):
                users[test] = users.get(test, set()) | kept
        return {test: sorted(labels) for test, labels in sorted(users.items())}

    def left_out(self, users: Users) -> list[str]:
        """The tests that have recorded rows which this run does not make."""
        return [
            test
            for test, labels in users.items()
            if test not in self.selected
            or any(self.selected[test].get(each) != self.leftovers.ids[test] for each in labels)
        ]
