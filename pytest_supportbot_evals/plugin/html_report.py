"""Our page in place of pytest-html's own.

pytest-html still names the file, runs its hooks and gathers the ordinary tests. It has no hook for
the page itself, so this subclasses its report, and pyproject.toml pins its major version.
"""

from __future__ import annotations

import os
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from pytest_html.basereport import BaseReport
from pytest_html.report import Report
from pytest_html.selfcontained_report import SelfContainedReport

from ..core.errors import EvalError
from ..core.files import write_atomically
from . import internals

if TYPE_CHECKING:
    from ..core.record import RunRecord
    from ..reports.page.pytest_parts import PytestParts

TEST_ID_CELL = '<td class="col-testId">'
MEDIA = {"image": '<img src="{0}" alt="">', "video": '<video src="{0}" controls></video>'}


def attach(config: pytest.Config) -> EvalReport | None:
    plugins = config.pluginmanager
    stock = next((each for each in plugins.get_plugins() if isinstance(each, BaseReport)), None)
    if stock is None:
        return None
    plugins.unregister(stock)
    if isinstance(stock, Report):
        _remove_assets(internals.html_page(stock), internals.html_stylesheet(stock))
    report = EvalReport(stock, config)
    plugins.register(report, "eval-html")
    return report


def _remove_assets(page: Path, stylesheet: Path) -> None:
    """pytest-html has written them already. They stay only if another page needs them."""
    with suppress(OSError):
        for other in page.parent.glob("*.htm*"):
            with other.open("rb") as file:
                if other != page and stylesheet.name.encode() in file.read(1000):
                    return
        stylesheet.unlink()
        stylesheet.parent.rmdir()


class EvalReport(internals.HtmlPageWriter, SelfContainedReport):  # type: ignore[misc]
    def __init__(self, stock: BaseReport, config: pytest.Config) -> None:
        self.__dict__.update(vars(stock))
        self.config, self.page = config, internals.html_page(stock)
        self.gathered = internals.html_data(stock)
        self.gathered.set_data("environment", {})
        self.record: RunRecord | None = None
        self.failure: str | None = None

    def show(self, record: RunRecord) -> None:
        self.record = record

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not getattr(report, "eval_row", False):
            super().pytest_runtest_logreport(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        try:
            super().pytest_sessionfinish(session)
        except EvalError as problem:
            self.failure = str(problem)
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.failure:
            terminalreporter.write_line(self.failure, red=True)
        else:
            super().pytest_terminal_summary(terminalreporter)

    def write_own_page(self) -> bool:
        if self.record is None:  # the run is still going, or only collected
            return False
        from ..reports.page import page_pieces

        write_atomically(self.page, page_pieces(self.record, parts=self._parts()))
        return True

    def _parts(self) -> PytestParts:
        from ..reports.page.pytest_parts import NO_PARTS, OrdinaryTest, PytestParts

        gathered = self.gathered
        sheets = (Path(os.path.expandvars(css)).expanduser() for css in self.config.option.css)
        return PytestParts(
            title=NO_PARTS.title if gathered.title == self.page.name else gathered.title,
            summary=[html for part in gathered.additional_summary.values() for html in part],
            header=gathered.table_header,
            tests=[
                OrdinaryTest(
                    cells=list(map(_escaped_if_id, test["resultsTableRow"])),
                    failed=test.get("result") in ("Failed", "Error"),
                    log=test["log"],
                    extras="".join(map(_extra, test["extras"])),
                )
                for phases in gathered.data["tests"].values()
                for test in phases
            ],
            css="".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
        )


def _escaped_if_id(cell: str) -> str:
    """A test's id holds its parameters, which pytest-html takes for HTML."""
    if not cell.startswith(TEST_ID_CELL):
        return cell
    return f"{TEST_ID_CELL}{escape(cell.removeprefix(TEST_ID_CELL).removesuffix('</td>'))}</td>"


def _extra(extra: dict[str, str]) -> str:
    """Text, JSON and URL extras are links in the test's cells already."""
    kind, content = extra["format_type"], extra["content"]
    if kind not in MEDIA:
        return content if kind == "html" else ""
    shown = MEDIA[kind] if content.startswith("data:") else '<a href="{0}">{0}</a>'
    return shown.format(escape(content))
