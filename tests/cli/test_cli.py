import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from pytest_supportbot_evals.cli.app import app
from pytest_supportbot_evals.results.storage import load_record, save_record
from tests.support.project import rows
from tests.support.records import case, cases, record


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs supportbot-evals in an empty folder, after saving each record as NAME.json."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))

    def run(line, **records):
        for name, each in records.items():
            save_record(each, tmp_path / f"{name}.json")
        return CliRunner().invoke(app, line.split(), catch_exceptions=False)

    return run


def shard(index, listed, plan="p", **options):
    return record(listed, shard={"index": index, "count": 2, "plan": plan}, **options)


def test_compare_two_runs_of_different_models(command):
    a, b = record(cases("PPPPPP")), record(cases("MMMMMP", model="big", cost=0.003))
    (found,) = json.loads(command("compare a.json b.json --json", a=a, b=b).stdout)["comparisons"]
    assert (found["suite"], found["fixed"], found["p_value"]) == ("chat", [], 0.0625)
    assert found["broken"] == ["r0", "r1", "r2", "r3", "r4"]
    assert found["cost_ratio"] == pytest.approx(3)
    assert command("compare a.json b.json").stdout.startswith(
        "chat, A = m, B = big: B is 83 points less accurate (0 fixed, 5 broken, p = 0.06"
    )


def test_compare_within_one_run(command):
    run = record(cases("MP", variant="v1") + cases("PP", variant="v2"))
    assert "Fixed:         r0" in command("compare run.json", run=run).stdout
    assert "Broken:        r0" in command("compare run.json --a v2 --b v1").stdout
    assert "It has: m, v1; m, v2" in command("compare run.json --a v3 --b v1").stderr


def test_compare_names_the_suites_that_only_one_run_has(command):
    a, b = record([case("a"), case("a", suite="old")]), record([case("a")])
    assert "Only in A: old [m]" in command("compare a.json b.json", a=a, b=b).stdout


def test_real_shards_merge_into_the_whole_run_and_its_gate(project, command):
    project.chat_suite(rows(7, 3), "min_pass_rate=0.8")
    whole = project.record()
    for index in (1, 2):
        part = project.replay(f"--eval-shard={index}/2", f"--eval-json={index}.json")
        assert part.code == 0
    done = command("merge 2.json 1.json -o whole.json")
    assert (done.exit_code, whole.code) == (1, 1)
    assert "below min_pass_rate=0.8" in done.stdout
    assert "7/10" in (project.path / "summary.md").read_text(encoding="utf-8")
    merged = load_record(project.path / "whole.json")
    for part in ("gate", "totals", "suites", "shard"):
        assert merged[part] == whole.record[part]
    assert [each["id"] for each in merged["cases"]] == list(whole.cases)


def test_merge_passes_only_if_every_shard_finished(command):
    one, two = shard(1, [case("a")]), shard(2, [case("b")])
    assert command("merge one.json two.json -o run.json", one=one, two=two).exit_code == 0
    cut_short = {"kind": "incomplete", "test": None, "message": "1 selected row did not run."}
    two = shard(2, [case("b")], problems=[cut_short])
    done = command("merge one.json two.json -o run.json", two=two)
    assert done.exit_code == 1
    assert "Shard 2: 1 selected row did not run." in done.stdout


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (None, "Missing shard 2/2"),
        (shard(1, [case("a")]), "Shard 1/2 was given twice"),
        (shard(2, [case("b")], plan="q"), "rows, models or repeats"),
        (shard(2, [case("b")], commit="def456"), "commit (abc123 and def456)"),
        (shard(2, [case("b")], mode="live"), "mode (replay and live)"),
        (shard(2, [case("b")], floor=0.5), "another dataset, floor or baseline"),
        (shard(2, [case("a")]), "is in 2 shards"),
        (record([case("b")]), "not a shard"),
    ],
)
def test_merge_refuses_shards_that_are_not_one_run(command, tmp_path, other, message):
    given = {"one": shard(1, [case("a")])} | ({"two": other} if other else {})
    done = command(f"merge {' '.join(f'{name}.json' for name in given)} -o run.json", **given)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "run.json").exists()


def test_report_needs_no_rerun(command, tmp_path):
    assert command("report run.json", run=record(cases("PM"))).stdout.startswith(
        "## ❌ Evals FAILED"
    )
    command("report run.json --html out/r.html --markdown out/r.md")
    for name in ("r.html", "r.md"):
        assert "1/2 cases" in (tmp_path / "out" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report nowhere.json", "Could not read the run record nowhere.json"),
        ("report run.json --html run.json", "one of the inputs"),
        ("report run.json --html run.json/r.html", "Could not write"),
        ("compare run.json", "Give a second run record"),
        ("compare run.json --a m", "both --a and --b"),
    ],
)
def test_a_refusal_is_one_line_and_exit_2(command, line, message):
    done = command(line, run=record(cases("P")))
    assert done.exit_code == 2
    (said,) = done.stderr.splitlines()
    assert message in said


def test_compare_lists_the_answers_that_changed_with_no_change_of_outcome(command):
    a, b = record(cases("PP")), record([case("r0"), case("r1", output="Yes!")])
    (found,) = json.loads(command("compare a.json b.json --json", a=a, b=b).stdout)["comparisons"]
    assert found["changed"] == ["r1"]


def test_output_that_cannot_hold_a_character_gets_an_escape(tmp_path):
    save_record(record([case("退款", "miss", variant=v) for v in "退b"]), tmp_path / "run.json")
    command = [sys.executable, "-c", "from pytest_supportbot_evals.cli.app import app; app()"]
    for name, escaped in (("report", b"&#36864;"), ("compare", rb"\u9000")):
        env = os.environ | {"PYTHONIOENCODING": "cp1252"}
        printed = subprocess.check_output([*command, name, tmp_path / "run.json"], env=env)
        assert escaped in printed


def test_a_missing_argument_is_a_usage_error(command):
    done = command("report")
    assert (done.exit_code, "Missing argument" in done.stderr) == (2, True)


def test_init_says_what_it_wrote_and_what_comes_next(command, tmp_path):
    assert "Next: run `pytest" in command("init new --workflow").stdout
    assert (tmp_path / "new/.github/workflows/evals.yml").exists()
    assert command("init new").exit_code == 2


def test_compare_and_merge_give_each_named_check(command):
    good, bad = (
        [case(name, "miss", tolerated=True, checks={"safe": safe, "facts": False})]
        for name, safe in (("r0", True), ("r1", False))
    )
    a, b = record([bad[0] | {"checks": good[0]["checks"]}]), record(bad)
    said = command("compare a.json b.json", a=a, b=b).stdout
    assert "Check safe: from 1/1 to 0/1 (p = 1.00). Broken: r1." in said
    assert "Checks with no change: facts." in said

    floors = {"safe": 0.6, "facts": 0}
    one, two = shard(1, good, floors=floors), shard(2, bad, floors=floors)
    done = command("merge one.json two.json -o run.json", one=one, two=two)
    assert done.exit_code == 1
    assert "checks: safe 1/2 (floor 60.0%), facts 0/2 (floor 0.0%)" in done.stdout
