import json
from xml.etree import ElementTree

import pytest

from tests.support.project import row, rows


def accepted(project):
    (text,) = project.files("__snapshots__").values()
    return {
        (run["model"], id): v for run in json.loads(text)["runs"] for id, v in run["rows"].items()
    }


def test_a_floor_that_is_just_met_passes_until_an_ordinary_test_fails(project):
    project.chat_suite(rows(9, 1), "min_pass_rate=0.9")
    assert project.live().code == 0
    project.write("test_other.py", "def test_other(): assert False")
    run = project.live()
    assert run.code == 1
    assert not run.record["gate"]["passed"]


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_failed_floor_is_red_everywhere(project, workers):
    project.chat_suite(rows(8, 2), "min_pass_rate=0.9")
    run = project.live("-n", workers, "--junitxml=junit.xml", "--eval-markdown=pr.md")
    assert run.code == 1
    assert "1 failed, 8 passed, 2 xfailed" in run.last_line
    (failure,) = ElementTree.parse(project.path / "junit.xml").iter("failure")
    assert "8/10 (80.0%) is below min_pass_rate=0.9" in failure.text
    assert "FAILED" in (project.path / "pr.md").read_text()


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize("listed", [[], rows(failing=2), [row("a", tags="draft")]])
def test_a_run_that_checked_nothing_fails(project, listed, workers):
    project.chat_suite(listed, "min_pass_rate=0")
    assert project.live("-n", workers).code in (1, 2)


def test_a_critical_row_is_never_tolerated_or_accepted(project):
    project.chat_suite([*rows(1), row("vital", "no", tags="Critical")], "baseline=True")
    assert project.live("--snapshot-update").code == 1
    assert accepted(project) == {("m", "right-0"): "pass"}


def test_a_baseline_tolerates_just_what_was_accepted(project):
    project.chat_suite([row("a"), row("b", "no"), row("c", "no"), row("d")], "baseline=True")
    assert project.live().code == 1
    assert project.live("--snapshot-update").code == 0
    assert accepted(project)["m", "b"] == "miss: yes read as no"
    assert "2 passed, 2 xfailed" in project.live().last_line

    project.rows([row("a"), row("b"), row("c", "no")])
    run = project.live("-v")
    assert run.code == 0
    assert "1 fixed since the baseline: b" in run.out
    assert "1 row removed since the baseline: d" in run.out

    project.rows([row("a", "no"), row("b", "maybe"), row("c", "no"), row("new", "no")])
    run = project.live()
    assert "3 failed, 1 xfailed" in run.last_line
    assert run.suite["broken"] == ["a"]


def test_a_second_miss_in_an_accepted_row_fails(project):
    source = """
        @pytest.mark.golden([{{"input": "a"}}], baseline=True)
        def test_it(case):
            check(Score(False, "known"))
            check(Score({}, "new"))
    """
    project.test(source.format(True))
    project.run("--snapshot-update")
    project.test(source.format(False))
    assert project.run().code == 1


def test_with_a_floor_and_a_baseline_both_must_hold(project):
    project.chat_suite(rows(1, 1), "baseline=True, min_pass_rate=0.9")
    project.live("--snapshot-update")
    assert project.live().code == 1


def test_no_partial_failed_or_parallel_update_loses_an_entry(project):
    project.chat_suite([row("x/y", "no"), row("xy"), row("gone")], "baseline=True")
    project.live("--snapshot-update", "-n2", "--eval-model=a/b", "--eval-model=ab")
    before = accepted(project)
    assert len(before) == 6
    project.rows([row("x/y", "[[status=500]]"), row("xy")])
    project.live("--snapshot-update", "--eval-model=ab")
    project.live("--snapshot-update", "--eval-model=ab", "-k", "xy")
    assert accepted(project) == before
    project.rows([row("x/y", "no"), row("xy")])
    project.live("--snapshot-update", "--eval-model=ab")
    assert set(before) - set(accepted(project)) == {("ab", "gone")}


def test_ordinary_snapshots_beside_a_baseline_leave_it_alone(project):
    project.chat_suite(rows(1, 1), "baseline=True")
    project.write("test_other.py", "def test_other(snapshot): assert snapshot == 1")
    for args in (["--snapshot-update"], ["--snapshot-update"], []):
        assert project.live(*args).code == 0
    assert len(project.files("__snapshots__")) == 2


@pytest.mark.parametrize(("broken", "code"), [(4, 0), (5, 1)])
def test_the_paired_gate_fails_only_on_a_significant_drop(project, broken, code):
    project.chat_suite(rows(8), "baseline=True")
    assert project.live("--snapshot-update").code == 0
    project.rows([row(f"right-{n}", "no" if n < broken else "yes") for n in range(8)])
    assert project.live("--eval-gate=paired").code == code


def test_the_paired_gate_passes_no_miss_that_it_cannot_pair(project):
    project.chat_suite(rows(1, 1), "baseline=True")
    assert project.live("--eval-gate=paired").code == 1


def test_shards_cover_each_row_once_and_leave_the_floor_to_merge(project):
    project.chat_suite(rows(2, 3), "min_pass_rate=0.9")
    shards = [project.live(f"--eval-shard={index}/6") for index in range(1, 7)]
    assert [shard.code for shard in shards] == [0] * 6
    assert sorted(id for shard in shards for id in shard.cases) == [r["id"] for r in rows(2, 3)]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> main\n", "merge conflict"),
        ('{"format": 1, "runs": 3}', "--snapshot-update"),
        ('{"format": 2}', "newer"),
    ],
)
def test_a_damaged_baseline_is_named_and_left_as_it_is(project, damage, said):
    project.chat_suite(rows(1), "baseline=True")
    path = project.write("__snapshots__/test_evals/test_chat.baseline", damage)
    run = project.live("--snapshot-update")
    assert run.code != 0
    assert "test_chat.baseline" in run.out
    assert said in run.out
    assert path.read_text() == damage


def test_a_miss_that_is_fixed_is_no_longer_accepted_for_any_repeat(project):
    project.chat_suite([row("a", "no")], "baseline=True")
    project.live("--snapshot-update", "--eval-repeat=2")
    project.rows([row("a")])
    project.live("--snapshot-update")
    project.rows([row("a", "no")])
    assert "2 failed" in project.live("--eval-repeat=2").last_line


def test_last_failed_forgets_a_gate_once_it_has_passed(project):
    project.chat_suite(rows(1, 1), "min_pass_rate=0.9")
    project.live()
    project.rows(rows(2))
    project.live()
    assert not project.live("--lf", "--lfnf=none").cases


@pytest.mark.parametrize("tags", ['"critical"', '["Critical"]'])
def test_a_failed_score_can_make_its_row_critical(project, tags):
    project.test(f"""
        @pytest.mark.golden([{{"input": "a"}}], min_pass_rate=0)
        def test_it(): assert Score(False, tags={tags})
    """)
    assert project.run().code == 1
