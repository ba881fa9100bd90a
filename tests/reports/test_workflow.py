"""The workflow's own commands, run on a local repository. Installing is left out."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pytest_supportbot_evals.cli.scaffold import STARTER, WORKFLOW
from tests.support.project import row

OFFERED = (STARTER / "workflow.yml").read_text(encoding="utf-8")
DEFINED = yaml.safe_load(OFFERED)
JOBS = DEFINED["jobs"]


@pytest.fixture
def shell(project, tmp_path_factory):
    temp = tmp_path_factory.mktemp("runner")
    programs = Path(sys.executable).parent
    env = DEFINED["env"] | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(temp),
        "RUNNER_TEMP": str(temp),
        "INSTALL": f'mkdir "$VENV" && ln -s "{programs}" "$VENV/bin"',
        "REPORT": "report.html",
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_ACTIONS": "true",
        "GITHUB_REF": "refs/heads/change",
        "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
    }

    def run(script, **more):
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=project.path, env=env | more).returncode

    run("git config --global user.name dev && git config --global user.email dev@example.com")
    run("git init -qb main")
    run.temp = temp
    return run


def step(job, name):
    return next(each["run"] for each in JOBS[job]["steps"] if each.get("name") == name)


def test_this_repository_runs_the_workflow_that_init_offers():
    assert (Path(__file__).parents[2] / WORKFLOW).read_text(encoding="utf-8") == OFFERED


def test_a_pull_request_gets_no_secret():
    assert "secrets" not in str(JOBS["replay"])


def test_a_miss_accepted_in_a_pull_request_shows_in_its_summary(project, shell):
    for said, commit in (
        ("yes", "git add . && git commit -qm base"),
        ("no", "git switch -qc change"),
    ):
        project.chat_suite([row("kept"), row("lost", said)], "baseline=True")
        project.record("--snapshot-update")
        assert shell(commit) == 0
    shell("git add . && git commit -qm change && git switch -q main")
    assert shell("git merge -q --no-ff --no-edit change") == 0
    for name in ("Replay this change", "Replay the base branch", "Compare and summarise"):
        assert shell(step("replay", name)) == 0
    summary = (shell.temp / "summary.md").read_text(encoding="utf-8")
    assert summary.count("Evals PASSED") == 1
    assert "**chat**: misses accepted into the baseline (1): lost" in summary


def test_a_pull_request_on_which_no_eval_ran_is_red(shell):
    assert shell(step("replay", "Compare and summarise")) == 1
    assert "FAILED" in (shell.temp / "summary.md").read_text(encoding="utf-8")


def test_recordings_reach_the_branch_even_when_a_row_misses(project, shell):
    project.chat_suite([row("right"), row("wrong", "no")])
    shell("git switch -qc change && git add . && git commit -qm rows")
    shell(
        'git clone -q --bare . "$RUNNER_TEMP/origin" && git remote add origin "$RUNNER_TEMP/origin"'
    )
    shell(step("record", "Install"))
    assert shell(step("record", "Record what is missing"), BUDGET="1", OPTIONS="-k chat") == 1
    assert shell(step("record", "Push the recordings")) == 0
    assert shell("git ls-tree -r --name-only origin/change | grep -c 'json$' | grep -x 2") == 0


def test_the_weekly_run_takes_the_hosted_options_and_keeps_to_its_budget(project, shell):
    project.chat_suite([row(f"r{n}") for n in range(9)])
    project.write("evals/hosted.args", "--eval-model=hosted\n--eval-budget=100\n")
    shell(step("live", "Install"))
    assert shell(step("live", "Run live"), LIVE_BUDGET="0.0025") != 0
    assert [request.json["model"] for request in project.server.requests] == ["hosted"] * 3
    assert (shell.temp / "report.html").exists()


def test_the_weekly_run_is_skipped_with_a_notice_where_there_is_no_provider(shell, capfd):
    assert shell(step("live", "Look for a provider"), FOUND="false") == 0
    assert "::notice" in capfd.readouterr().out
    assert (shell.temp / "output").read_text() == "found=false\n"
    assert all("provider.outputs.found" in each["if"] for each in JOBS["live"]["steps"][1:])


def test_a_job_that_is_run_again_uploads_under_a_new_name():
    steps = (each for job in JOBS.values() for each in job["steps"])
    paths = [each["with"]["path"] for each in steps if "upload" in each.get("uses", "")]
    named = [path.replace("env.REPORT", DEFINED["env"]["REPORT"]) for path in paths]
    assert ["github.run_attempt" in path for path in named] == [True] * 3
