"""Keeping credentials and personal data out of what pytest itself prints and stores."""

from __future__ import annotations

import re
import warnings
from collections.abc import Generator
from typing import Any

import pytest

from ..core.redaction import Redactor

# Control characters other than colours, lone surrogates (which crash xdist), and the starts of
# GitHub Actions commands.
ACTIVE_TEXT = re.compile(
    r"\x1b(?!\[[\d;]*m)|[\x00-\x08\x0b-\x1a\x9b\ud800-\udfff]|^[ \t]*:(?=:)|#(?=#\[)", re.M
)


def inert(text: str) -> str:
    return ACTIVE_TEXT.sub(lambda m: f"{m[0]}\\" if m[0][-1] in ":#" else ascii(m[0])[1:-1], text)


class Scrubber:
    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor

    def scrub(self, report: Any) -> None:
        def clean(text: str) -> str:
            text = self.redactor.printed(text)
            return inert(text) if hasattr(report, "eval_row") else text

        if isinstance(report.longrepr, tuple):  # a skip: file, line and reason
            report.longrepr = (*report.longrepr[:2], clean(report.longrepr[2]))
        elif report.longrepr and (scrubbed := clean(text := str(report.longrepr))) != text:
            crash = getattr(report.longrepr, "reprcrash", None)
            headline = clean(crash.message).partition("\n")[0] + "\n\n" if crash else ""
            report.longrepr = headline + scrubbed
        if report.sections:
            report.sections = [(title, clean(text)) for title, text in report.sections]
        if hasattr(report, "wasxfail"):
            report.wasxfail = clean(report.wasxfail)
        if getattr(report, "user_properties", None):
            pairs = ((name, value, clean(str(value))) for name, value in report.user_properties)
            report.user_properties = [(n, v if str(v) == text else text) for n, v, text in pairs]

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, Any]:
        report = yield
        if report.failed:
            self.redactor.learn_environment()
            self.scrub(report)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        if (scrubbed := self.redactor.printed(text := str(warning_message.message))) != text:
            warning_message.message = scrubbed
