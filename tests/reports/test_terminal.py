"""The summary in the terminal, and the verdict that every output shares."""

import subprocess
import sys
from pathlib import Path

import pytest

from pytest_supportbot_evals.reports.markdown import render_markdown
from pytest_supportbot_evals.reports.page import render_page
from pytest_supportbot_evals.reports.terminal import print_summary
from pytest_supportbot_evals.reports.verdict import verdict_on
from pytest_supportbot_evals.results.storage import load_record
from tests.support.project import rows
from tests.support.records import against, case, cases, record


class Terminal(list):
    def __init__(self, run, verbosity=0):
        self.verbosity = verbosity
        print_summary(self, run, has_page=False)

    def write_line(self, line, **markup):
        self.append(line)

    def write_sep(self, sign, title, **markup):
        self.append(title)


def test_it_gives_a_line_for_each_result_and_leaves_the_rest_to_v(showcase):
    run = load_record(showcase.path / "whole.json")
    brief, full = ("\n".join(Terminal(run, verbosity)) for verbosity in (0, 1))
    assert len(brief.splitlines()) <= len(run["suites"]) + 14
    assert "2  team: billing read as sales (routing)" in brief
    assert "pytest 'test_evals.py::test_agent[refund]'" in brief
    for detail in ("by tag", "kappa", "more accurate", "letters (mean)"):
        assert (detail in brief, detail in full) == (False, True)


@pytest.mark.parametrize(
    ("run", "said"),
    [
        (record(cases("P")), "replay"),
        (record(cases("P"), demo=True), "demo mode (cached)"),
        (record(cases("P"), demo=True, mode="live"), "live"),
        (record(cases("SS")), "not run"),
        (record(cases("M", baseline="pass", tolerated=True), baseline=True), "loosened checks"),
        (record([case("a", customer_calls=1, customer_cost=0.25)]), "$0.25"),
        (record(cases("P", checks={"grounded": True})), "grounded"),
    ],
)
def test_every_output_says_it(run, said):
    first_screen = render_page(run).partition("<body>")[2].partition("<script")[0]
    for output in ("\n".join(Terminal(run)), render_markdown(run), first_screen):
        assert said in output.lower()
        assert ("demo mode" in output.lower()) == ("demo" in said)


def test_a_check_that_broke_in_a_row_that_already_missed_is_no_clean_pass():
    base, run = (
        record(cases("M", tolerated=True, checks={"@safe": safe, "facts": False}), floor=0)
        for safe in (True, False)
    )
    run = against(base, run)
    assert verdict_on(run).tone == "caution"
    for output in ("\n".join(Terminal(run)), render_markdown(run), render_page(run)):
        assert "safe in 1 row" in output
        assert "safe: from 1/1 to 0/1 (p = 1.00). Broken: r0." in output
    assert "@safe" not in render_markdown(run)


def test_misses_that_the_run_itself_accepts_are_named_with_or_without_a_base(project):
    project.chat_suite(rows(2), "baseline=True")
    project.record("--snapshot-update", "--eval-json=base.json")
    project.server.respond = lambda request: "no"
    options = "--eval-mode=rerecord", "--snapshot-update", "--eval-base=base.json"
    for run in (project.run(*options), project.replay("--eval-base=base.json")):
        assert "Evals PASSED, with loosened checks" in run.out
        assert run.out.count("misses accepted into the baseline (2): right-0, right-1") == 1


def test_a_run_that_graded_nothing_never_says_passed():
    assert Terminal(record(cases("SS")))[-1].startswith("Evals NOT RUN")


@pytest.mark.parametrize("folder", [".", "evals"])
def test_the_rerun_command_works_where_the_run_began_with_no_pytest_on_the_path(project, folder):
    project.chat_suite(rows(1, 1))
    project.record()
    (project.path / "evals").mkdir()
    (project.path / ".venv").symlink_to(sys.prefix)
    python, here = project.path / ".venv/bin/python", project.path / folder
    options = {"cwd": here, "env": {"PATH": "/usr/bin:/bin"}, "capture_output": True, "text": True}
    script = Path(sys.executable).with_name("pytest")
    first = subprocess.run([python, script, project.path], **options).stdout
    (command,) = (line.partition("alone: ")[2] for line in first.splitlines() if "alone:" in line)
    assert "0/1 cases passed" in subprocess.run(command, shell=True, **options).stdout
