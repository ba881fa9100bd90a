import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pytest_supportbot_evals.cli.app import app
from pytest_supportbot_evals.results.storage import save_record
from tests.support.records import cases, record

BASELINE = "evals/__snapshots__/test_chat/test_chat.baseline"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    git("init", "-b", "main")


def git(*arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(["git", *who, *arguments], capture_output=True, text=True, check=True)
    return done.stdout.strip()


def commit(*runs, path=BASELINE, text=None, subject="Change the prompt"):
    """Each run is one repeat, with a letter for each row: Pass, Miss, or a space for none."""
    if runs or text:
        written = [
            {"model": "m", "variant": None, "repeat": repeat, "rows": rows}
            for repeat, letters in enumerate(runs)
            for rows in [
                {
                    f"r{n}": {"P": "pass", "M": "miss: wrong"}[c]
                    for n, c in enumerate(letters)
                    if c != " "
                }
            ]
        ]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text or json.dumps({"format": 1, "runs": written}, indent=2))
    git("add", "-A")
    git("commit", "--allow-empty", "-m", subject)
    return git("rev-parse", "HEAD")[:7]


def history(*arguments):
    return CliRunner().invoke(app, ["history", *arguments], catch_exceptions=False)


def as_json(*arguments):
    return json.loads(history("--json", *arguments).stdout)


def counts(found):
    return [[(s["name"], s["passed"], s["cases"]) for s in p["suites"]] for p in found["points"]]


def since(found):
    return {row["id"]: (row["cause"], row["since"]) for row in found["failing"]}


def test_each_commit_that_changed_a_baseline_is_a_point():
    first, _, second, third = commit("PPM"), commit(), commit("PMM"), commit("PMMM", "PPMM")
    found = as_json()
    assert [point["label"] for point in found["points"]] == [first, second, third]
    assert counts(found) == [[("chat", 2, 3)], [("chat", 1, 3)], [("chat", 3, 8)]]
    assert since(found) == {"r1": ("broke", second), "r2": ("added", first), "r3": ("added", third)}
    assert f"broke in {second} (Change the prompt)" in history().stdout
    assert since(as_json("--last", "2"))["r1"] == ("earlier", second)


def test_a_row_that_keeps_flipping_is_named_but_one_fixed_once_is_not():
    made = [commit(letters) for letters in ("PP", "MM", " P", "PP", "MP")]
    found = as_json()
    assert [(row["id"], row["flips"]) for row in found["flipping"]] == [("r0", 3)]
    assert [(row["since"], row["first_broke"]) for row in found["failing"]] == [(made[4], made[1])]
    assert ".F.F" in history().stdout


def test_a_row_that_broke_on_a_branch_names_the_commit_there():
    commit("PPPPPP")
    git("checkout", "-b", "branch")
    culprit, _ = commit("MPPPPP"), commit("MMPPPP")
    commit("MPPPPP")
    git("checkout", "main")
    on_main = commit("PPPPPM")
    git("merge", "branch", "--no-commit")
    merge = commit("MPPMPM")
    found = as_json()
    assert counts(found) == [[("chat", 6, 6)], [("chat", 5, 6)], [("chat", 3, 6)]]
    assert since(found) == {
        "r0": ("broke", culprit),
        "r3": ("broke", merge),
        "r5": ("broke", on_main),
    }


def test_a_project_is_followed_through_a_rename_and_into_a_subfolder(monkeypatch):
    commit("PPPP")
    broke = commit("MPPP")
    commit("MM", path="other/__snapshots__/test_x/test_x.baseline")
    Path("app/__snapshots__/test_é").mkdir(parents=True)
    git("mv", BASELINE, "app/__snapshots__/test_é/test_help.baseline")
    commit(path="app/.secrets.baseline", text="{}")
    monkeypatch.chdir("app")
    found = as_json()
    assert counts(found) == [[("help", 4, 4)], [("help", 3, 4)]]
    assert (since(found), found["notes"]) == ({"r0": ("broke", broke)}, [])


def test_a_deleted_suite_has_no_failing_rows():
    commit("PM")
    commit("P", path="b/__snapshots__/test_chat/test_chat.baseline")
    Path(BASELINE).unlink()
    commit()
    assert [len(suites) for suites in counts(as_json())] == [1, 2, 1]
    assert as_json()["failing"] == []
    assert f"{BASELINE} [m]  1/2 50.0%   absent" in history().stdout


@pytest.mark.parametrize(
    "text",
    [
        *("<<<<<<< HEAD\n{}\n=======\n", '{"format": 1, "runs": [{', '{"format": 99}'),
        '{"format": 1, "runs": [{"model": 3, "variant": null, "repeat": 0, "rows": {"a": 1}}]}',
    ],
)
def test_a_baseline_that_cannot_be_read_is_left_out_with_a_note(text):
    _, damaged, broke = commit("PP"), commit(text=text), commit("PM")
    found = as_json()
    assert counts(found) == [[("chat", 2, 2)], [("chat", 1, 2)]]
    assert since(found) == {"r1": ("broke", broke)}
    assert damaged in found["notes"][0]


def test_a_shallow_clone_says_so_and_blames_no_commit(tmp_path, monkeypatch):
    commit("PP")
    commit("PM")
    last = commit()
    git("clone", "--depth", "1", tmp_path.as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert "This clone is shallow" in history().stdout
    assert since(as_json()) == {"r1": ("earlier", last)}


def test_with_nothing_to_read_it_says_what_to_do(monkeypatch):
    assert "committed baselines" in history().stderr
    commit()
    assert "--snapshot-update" in history().stderr
    shutil.rmtree(".git")
    assert "not a git repository" in history().stderr
    monkeypatch.setenv("PATH", "")
    assert (history().exit_code, "not installed" in history().stderr) == (2, True)


def test_run_records_are_ordered_by_time_and_an_error_breaks_no_row():
    for name, day, letters in (("a", 3, "PMP"), ("b", 1, "PPP"), ("c", 2, "EMS")):
        run = record(cases(letters), started=f"2026-01-0{day}T00:00:00Z", commit=name * 40)
        save_record(run, Path(f"{name}.json"))
    found = as_json("a.json", "b.json", "c.json")
    assert counts(found) == [[("chat", 3, 3)], [("chat", 0, 2)], [("chat", 2, 3)]]
    assert since(found) == {"r1": ("broke", "2026-01-02 00:00 ccccccc")}
    assert len(as_json("a.json", "b.json", "c.json", "--last", "1")["points"]) == 1
    assert "one of the inputs" in history("a.json", "--html", "a.json").stderr


def test_a_subject_stays_text_on_the_page_and_in_the_terminal():
    commit("P")
    broke = commit("M", subject="<script>alert(1)</script> \x1b[2J")
    assert "\x1b" not in history("--html", "history.html").stdout
    page = Path("history.html").read_text("utf-8")
    assert f"broke in {broke} (&lt;script&gt;" in page
    assert "<script" not in page
    assert "http" not in page
