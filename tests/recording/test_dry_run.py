import shlex

import pytest

from tests.support.agent import PROMPT, SHARED_FIXTURE, questions
from tests.support.project import rows
from tests.support.server import completion

DRY = ("--eval-mode=record", "--eval-dry-run")


def dry_run(agent, *args):
    project = agent.project
    before = project.files()
    run = project.replay(*(args or DRY))
    assert (run.code, project.files()) == (0, before)
    assert "PASSED" not in run.out
    agent.heard()
    agent.billed = 0
    return run


@pytest.mark.parametrize(
    ("name", "old", "new", "option"),
    [
        ("prompt.txt", "Be kind.", "Be warm.", "-n0"),
        ("prompt.txt", "Be kind.", PROMPT, "-n2"),
        ("rubric.txt", "polite", "friendly", "--eval-concurrency=2"),
    ],
    ids=["a word", "twice as long", "the rubric"],
)
def test_the_estimate_is_close_to_what_recording_then_takes(project, agent, name, old, new, option):
    project.record()
    agent.edit(name, old, new)
    run = dry_run(agent, *DRY, option)
    assert "row-0, row-1" in run.out
    assert project.record().code == 0
    bot, judge, refunds = agent.heard()
    assert refunds == 0
    assert "would send these writes to" not in run.out
    cost = pytest.approx(agent.billed, rel=0.2)
    assert run.record["estimate"] == {"rows": 3, "calls": bot + judge, "cost": cost}


@pytest.mark.parametrize("mode", ["rerecord", "live"])
def test_a_mode_that_asks_everything_again_names_its_writes(project, agent, mode):
    project.record()
    billed = pytest.approx(agent.billed)
    run = dry_run(agent, f"--eval-mode={mode}", "--eval-dry-run")
    assert run.record["estimate"] == {"rows": 3, "calls": 12, "cost": billed}
    assert "writes to other services: POST localhost/refund (3×)" in run.out


def test_what_has_no_recording_is_guessed_from_other_rows_or_said_to_be_unknown(project, agent):
    run = dry_run(agent)
    assert run.record["estimate"] == {"rows": 3, "calls": 3, "cost": None}
    assert "Cannot estimate 3 rows" in run.out
    project.record()
    assert dry_run(agent).record["estimate"] == {"rows": 0, "calls": 0, "cost": 0}
    project.rows(questions(5))
    run = dry_run(agent)
    project.record()
    assert run.record["estimate"] == {"rows": 2, "calls": 8, "cost": pytest.approx(agent.billed)}
    assert "others do: POST localhost/refund" in run.out


def test_another_model_is_priced_by_the_tokens_of_the_recorded_one(project, server):
    project.test("""
        @pytest.mark.golden([{"input": "a"}, {"input": "b"}])
        def test_it(case, llm): llm.chat(llm.chat(case.input).text)
    """)
    server.respond = lambda request: completion(request.prompt * 2, cost=None, tokens=(100, 10))
    project.record()
    project.ini("eval_prices = other = 1, 2")
    estimate = project.replay(*DRY, "--eval-model=other").record["estimate"]
    assert estimate == {"rows": 2, "calls": 4, "cost": pytest.approx(4 * 120e-6, rel=0.2)}


def test_the_rows_behind_a_changed_fixture_are_counted(project):
    project.rows(rows(3))
    project.test(SHARED_FIXTURE)
    project.record()
    project.test(SHARED_FIXTURE.replace("[[count]]", "[[count]] now"))
    run = project.replay(*DRY)
    assert run.record["estimate"] == {"rows": 3, "calls": 4, "cost": pytest.approx(0.004, rel=0.2)}
    assert (run.code, run.out.count("[[count]] now")) == (0, 1)


def test_a_renamed_test_is_known_to_cost_nothing(project, agent):
    project.record()
    agent.edit("test_evals.py", "test_agent", "test_renamed")
    assert dry_run(agent).record["estimate"]["calls"] == 0


def test_a_dry_run_changes_no_baseline_and_lets_nothing_out(project, agent, server):
    project.ini(f"eval_passthrough = {server.address}\neval_judge = j")
    agent.edit("test_evals.py", '"rows.jsonl"', '"rows.jsonl", baseline=True')
    project.test("from app import solve\ndef test_ordinary(): solve('1')", "test_other.py")
    project.record("--snapshot-update", "test_evals.py")
    before = project.files("__snapshots__")
    project.rows(questions(2))
    run = dry_run(agent, *DRY, "--snapshot-update", "--eval-prune")
    assert "Cannot estimate 2 rows" in run.out
    assert project.files("__snapshots__") == before != {}


def test_a_stale_replay_shows_the_change_once_with_its_price_and_one_command(project, agent):
    project.record()
    agent.edit("prompt.txt", "Be kind.", "Be warm.")
    run = project.replay()
    assert (run.code, run.counts) == (1, (0, 0, 3))
    assert run.out.count("Be warm.") == run.out.count("--eval-mode=record") == 1
    assert "about 12 model calls and about $" in run.out
    (advice,) = [line for line in run.out.splitlines() if "--eval-mode=record" in line]
    assert project.run(*shlex.split(advice.partition("run: pytest")[2])).code == 0
    assert project.replay().code == 0
