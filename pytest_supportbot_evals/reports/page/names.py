"""What the page calls each suite, and its links to them."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlencode

from ...core.wording import one_line, setup_label
from ...results.cases import suite_key
from ..suite_text import suite_names

if TYPE_CHECKING:
    from ...core.record import CaseResult, RunRecord, SuiteResult


class Names:
    """Links hold names and not positions, so they also work on the next run's report."""

    def __init__(self, record: RunRecord) -> None:
        self.suites = record["suites"]
        self.places = {suite_key(suite): place for place, suite in enumerate(self.suites)}
        self.groups: dict[str, list[SuiteResult]] = {}
        self.by_test = suite_names(self.suites)
        for suite in self.suites:
            self.groups.setdefault(self.group(suite), []).append(suite)

    def group(self, suite: SuiteResult) -> str:
        return self.by_test[suite["test"]]

    def label(self, suite: SuiteResult) -> str:
        setup = setup_label(suite["model"], suite["variant"])
        return f"{self.group(suite)} [{setup}]" if setup else self.group(suite)

    def setup(self, suite: SuiteResult) -> str:
        return one_line(setup_label(suite["model"], suite["variant"])) or "all rows"

    def place(self, result: SuiteResult | CaseResult) -> int:
        return self.places[suite_key(result)]

    def row_link(self, case: CaseResult) -> str:
        suite = self.suites[self.place(case)]
        return link(row=case["id"], of=self.label(suite), repeat=case["repeat"])

    def rows_link(self, suite: SuiteResult, **filters: str | None) -> str:
        return link(view="evals", suite=self.group(suite), result=self.label(suite), **filters)

    def for_scripts(self) -> list[dict[str, str | None]]:
        return [
            {
                "group": self.group(suite),
                "label": self.label(suite),
                "setup": self.setup(suite),
                "model": suite["model"],
                "variant": suite["variant"],
                "dataset": suite["dataset"],
            }
            for suite in self.suites
        ]


def link(**choices: str | int | None) -> str:
    given = {name: value for name, value in choices.items() if value}
    return "#" + urlencode(given, errors="replace")
