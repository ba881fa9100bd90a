"""`--eval-dry-run`: the rows run as in replay, only to see what they ask for. None is graded."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from ..core.wording import one_line
from .suite import row_of

if TYPE_CHECKING:
    from ..core.record import RunRecord


class DryRun:
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[Any]) -> None:
        """Nothing holds back the calls of an ordinary test."""
        if others := [item for item in items if not row_of(item)]:
            items[:] = filter(row_of, items)
            config.hook.pytest_deselected(items=others)

    # Registered after the runner, so this wraps its hook and has the last word.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        report = yield
        vars(report).pop("wasxfail", None)
        if report.when == "teardown":
            report.outcome, report.longrepr = "passed", None
        elif report.when == "call" or report.failed:
            report.outcome, report.longrepr = "skipped", (report.location[0], 1, "Skipped: dry run")
        return report


def print_dry_run(terminal: Any, record: RunRecord) -> None:
    terminal.write_sep("=", "evals: DRY RUN", bold=True)
    for note in record["notes"]:
        terminal.write_line(one_line(note, 100_000))
    for problem in record["gate"]["problems"]:
        terminal.write_line(one_line(problem["message"], 2000), red=True)
    terminal.write_line(
        "No model was called, no cassette was written, and no row was graded.", bold=True
    )
