"""Under GitHub Actions: the step summary, and annotations at the dataset's line."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.wording import one_line, suite_label
from ..results.cases import fails_the_run, newly_broken, rows_by_suite

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.record import CaseResult, RunRecord, SuiteResult

SHOWN_PER_LEVEL = 10  # GitHub drops the rest of a step's errors, and of its warnings
PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C", "\r": "%0D", "\n": "%0A"})


def publish(record: RunRecord, rootdir: Path, write_line: Callable[[str], object]) -> None:
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        from .markdown import render_markdown

        try:
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(f"\n{render_markdown(record)}")
        except OSError as problem:
            write_line(f"Could not write the step summary {summary}: {problem.strerror}.")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in _annotations(record, rootdir):
            write_line(line)


def _annotations(record: RunRecord, rootdir: Path) -> list[str]:
    """An error for what fails the run, and a warning for a broken row that does not."""
    errors = [
        _command("error", problem["message"], title="Eval gate")
        for problem in record["gate"]["problems"]
        if problem["kind"] not in ("misses", "errors")  # their rows speak for them
    ][: SHOWN_PER_LEVEL // 2]
    warnings: list[str] = []
    for suite, cases in zip(record["suites"], rows_by_suite(record), strict=True):
        for case in cases:
            level, lines = ("error", errors) if fails_the_run(case) else ("warning", warnings)
            if len(lines) < SHOWN_PER_LEVEL and (level == "error" or newly_broken(case)):
                line = _row_annotation(level, suite, case, rootdir)
                if line not in lines:  # repeats that fail alike
                    lines.append(line)
    return errors + warnings


def _row_annotation(level: str, suite: SuiteResult, case: CaseResult, rootdir: Path) -> str:
    source = rootdir / (suite["dataset"] or suite["test"].partition("::")[0])
    workspace = os.environ.get("GITHUB_WORKSPACE") or rootdir
    place = {"file": Path(os.path.relpath(source.resolve(), Path(workspace).resolve())).as_posix()}
    if suite["dataset"] and case["line"]:
        place["line"] = str(case["line"])
    reasons = "; ".join(case["reasons"]) or case["reason"]
    message = f"{case['id']}: {case['outcome']}: {reasons}"
    return _command(level, message, **place, title=one_line(suite_label(suite)))


def _command(level: str, message: str, **properties: str) -> str:
    named = ",".join(
        f"{key}={each.translate(PROPERTY_ESCAPES)}" for key, each in properties.items()
    )
    return f"::{level} {named}::{one_line(message, 500).replace('%', '%25')}"
