"""Which cassettes belong to a test, a variant or a row that is no longer there."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from .plan import Plan


class Leftovers:
    """Each method takes the head of a cassette, which says whose it is."""

    def __init__(self, root: Path, plan: Plan) -> None:
        self.root, self.plan = root, plan
        self.words: dict[str, set[str]] = {}  # of each test file

    @cached_property
    def ids(self) -> dict[str, set[str]]:
        return {test: set(suite["ids"]) for test, suite in self.plan["suites"].items()}

    @cached_property
    def variants(self) -> set[tuple[str, str | None]]:
        return {(row["test"], row["variant"]) for row in self.plan["rows"].values()}

    def is_left_over(self, about: dict[str, Any]) -> bool:
        test = about.get("test")
        if not isinstance(test, str):
            return False
        if test not in self.ids:
            return self.test_is_gone(test)
        return str(about.get("id")) not in self.ids[test] or self.variant_is_absent(about)

    def variant_is_absent(self, about: dict[str, Any]) -> bool:
        """From this run, which may also have deselected it."""
        return (
            about["test"] in self.ids and (about["test"], about.get("variant")) not in self.variants
        )

    def test_is_gone(self, test: str) -> bool:
        """Told from the source, as this run may not have collected its file."""
        module, *names = test.split("::")
        if module not in self.words:
            try:
                source = (self.root / module).read_text("utf-8", "replace")
            except OSError:
                source = ""
            self.words[module] = set(re.findall(r"\w+", source))
        return test not in self.ids and not self.words[module].issuperset(names)
