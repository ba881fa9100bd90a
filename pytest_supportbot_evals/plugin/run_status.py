"""Keeping pytest's verdict on a run and the gate's in step, so that red is red everywhere."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from ..core.wording import counted, listed

if TYPE_CHECKING:
    from ..core.record import Problem
    from .inbox import Inbox

OF_NO_SINGLE_ROW = ("floor", "paired", "error_rate", "skipped", "vacuous", "fixed")
LISTED_TESTS = 100


def problem(kind: Any, message: str) -> Problem:
    return {"kind": kind, "test": None, "message": message}


def corrected_status(status: int, inbox: Inbox) -> int | None:
    if status == pytest.ExitCode.NO_TESTS_COLLECTED and inbox.plan["digest"]:
        return pytest.ExitCode.OK  # a shard may be empty
    if status == pytest.ExitCode.INTERRUPTED and inbox.reasons_to_stop:
        return pytest.ExitCode.TESTS_FAILED  # as it is without xdist
    return None


def problems_beside_rows(status: int, inbox: Inbox) -> list[Problem]:
    found = [problem("stopped", why) for why in dict.fromkeys(inbox.reasons_to_stop)]
    found += [problem("other", text) for text in (*inbox.unwritten[:1], *uncollected(inbox))]
    if not_run := len(inbox.plan["rows"]) - len(inbox.cases):
        found.append(problem("incomplete", f"{counted(not_run, 'selected row')} did not run."))
    red = {id for id, case in inbox.results.items() if case["outcome"] in ("miss", "error")}
    vanished = inbox.plan["vanished"]
    found += [{"kind": "gone", "test": test, "message": why} for test, why in vanished.items()]
    if others := sorted(inbox.failed - red - vanished.keys()):
        text = f"{counted(len(others), 'other test')} failed: {listed(others, 3)}"
        found.append({**problem("tests", text), "nodeids": others[:LISTED_TESTS]})
    if status and not (found or inbox.failed):
        nothing = status == pytest.ExitCode.NO_TESTS_COLLECTED
        why = "no test was selected" if nothing else "its output says why"
        found.append(problem("other", f"pytest ended with exit code {int(status)}: {why}."))
    return found


def uncollected(inbox: Inbox) -> Iterator[str]:
    errors = inbox.terminal.stats.get("error", ()) if inbox.terminal else ()
    for report in errors:
        if report.when == "collect":
            last_line = report.longreprtext.rpartition("\n")[2].removeprefix("E ").strip()
            yield f"{report.nodeid} could not be collected: {last_line}"


def fail_in_pytest(session: pytest.Session, problems: list[Problem]) -> None:
    """A gate that no row's own failure stands for fails as a test, which JUnit and all can see."""
    messages: defaultdict[str, list[str]] = defaultdict(list)
    for each in problems:
        if each["kind"] in OF_NO_SINGLE_ROW or not session.exitstatus:
            messages[each["test"] or "evals"].append(each["message"])
    for test, lines in messages.items():
        session.testscollected += 1
        report_failure(session.config.hook, f"{test}::gate", "\n".join(lines))
    if problems and not session.exitstatus:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def forget_passed_gates(config: pytest.Config, tests: Iterable[str], failed: set[str]) -> None:
    """`--lf` would otherwise remember a gate for ever, as no such test is collected again."""
    if cache := getattr(config, "cache", None):
        remembered = cache.get("cache/lastfailed", {})
        if passed := ({f"{test}::gate" for test in (*tests, "evals")} - failed) & remembered.keys():
            cache.set("cache/lastfailed", {id: True for id in remembered if id not in passed})


def report_failure(hook: Any, nodeid: str, text: str) -> None:
    file, _, name = nodeid.partition("::")
    location = (file, None, name)
    hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    when: Any
    for when in ("setup", "call", "teardown"):
        result: Any = ("failed", text) if when == "call" else ("passed", None)
        report = pytest.TestReport(nodeid, location, {}, result[0], result[1], when)
        hook.pytest_runtest_logreport(report=report)
    hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
