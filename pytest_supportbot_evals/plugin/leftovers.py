"""Which cassettes belong to a test, a variant or a row that is no longer there."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..recording.row_identity import input_digest
from .plan import Plan

if TYPE_CHECKING:
    from ..core.redaction import Redactor
    from ..datasets.case import Case
    from .suite import Suite


class CurrentInputs:
    """When rows are renumbered, an id stays and names another row."""

    def __init__(self, suites: Iterable[Suite], redactor: Redactor) -> None:
        self.suites, self.redactor = suites, redactor

    @cached_property
    def cases(self) -> dict[tuple[str, str], Case]:
        return {
            (suite.test, row_id): case
            for suite in self.suites
            for row_id, case in zip(suite.ids, suite.cases, strict=True)
        }

    def differ_from(self, about: dict[str, Any]) -> bool:
        case = self.cases.get((about["test"], str(about.get("id"))))
        if case is None or "input" not in about:
            return False
        return bool(about["input"] != input_digest(case, self.redactor))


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

    def is_left_over(self, about: dict[str, Any], inputs: CurrentInputs) -> bool:
        test = about.get("test")
        if not isinstance(test, str):
            return False
        if test not in self.ids:
            return self.test_is_gone(test)
        is_gone = str(about.get("id")) not in self.ids[test]
        return is_gone or self.variant_is_absent(about) or inputs.differ_from(about)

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
