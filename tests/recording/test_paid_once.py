"""`record` never pays for an answer that has been paid for."""

import signal
import threading

import pytest

from tests.support.agent import SHARED_FIXTURE, questions
from tests.support.project import row, rows


def rename_test(agent):
    agent.edit("test_evals.py", "test_agent", "test_renamed")


def move_file(agent):
    (agent.project.path / "moved").mkdir()
    for name in ("test_evals.py", "rows.jsonl"):
        (agent.project.path / name).rename(agent.project.path / "moved" / name)
    agent.project.env["PYTHONPATH"] = "."


def rename_row(agent):
    agent.edit("rows.jsonl", '"row-1"', '"another name"')


def swap_ids(agent):
    listed = questions(3)
    agent.project.rows([each | {"id": listed[n - 1]["id"]} for n, each in enumerate(listed)])


def add_variant(agent):
    agent.edit(
        "test_evals.py",
        "def test_agent(",
        '@pytest.mark.parametrize("v", ["new"])\ndef test_agent(v, ',
    )


@pytest.mark.parametrize("rename", [rename_test, move_file, rename_row, swap_ids, add_variant])
def test_a_rename_costs_no_call_and_repeats_no_write(project, agent, rename):
    project.record()
    agent.heard()
    rename(agent)
    run = project.record()
    assert (run.code, run.record["spent"], agent.heard()) == (0, 0, (0, 0, 0))
    assert project.replay().counts == (3, 0, 0)


def test_a_renamed_variant_keeps_its_own_answers(project, server):
    suite = """
        @pytest.mark.golden([{"id": "a", "input": "[[count]]"}])
        @pytest.mark.parametrize("name", ["first", "NAME"])
        def test_it(case, llm, name, repeat):
            assert llm.chat(f"{case.input} {name == 'first'}").text == str(repeat + 1)
    """
    project.test(suite)
    project.record("--eval-repeat=2")
    project.test(suite.replace("NAME", "renamed"))
    assert project.record("--eval-repeat=2", "-n2").counts == (4, 0, 0)
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("stop", "mode", "concurrency"),
    [
        (signal.SIGTERM, "record", 3),
        (signal.SIGINT, "record", 1),
        (signal.SIGINT, "record", 3),
        (signal.SIGKILL, "rerecord", 3),
    ],
)
def test_a_stopped_run_loses_only_the_calls_in_flight(
    project, agent, server, stop, mode, concurrency
):
    if mode == "rerecord":
        project.record()
        agent.heard()
    waiting, released = threading.Semaphore(0), threading.Event()

    def hang_on_the_third_turn(request):
        if len(request.json["messages"]) == 6:
            waiting.release()
            released.wait(60)
        return agent.respond(request)

    server.respond = hang_on_the_third_turn
    project.write("run.json", '{"from": "an earlier run"}')
    options = f"--eval-mode={mode}", f"--eval-concurrency={concurrency}"
    interruptible = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = project.start(*options, preexec_fn=interruptible)
    assert all(waiting.acquire(timeout=60) for _ in range(concurrency))
    process.send_signal(stop)
    stopped = project.finish(process)
    released.set()
    assert stopped.code != 0
    assert not stopped.record or not stopped.record["gate"]["passed"]

    server.respond = agent.respond
    agent.heard()
    assert project.run(*options).code == 0
    assert agent.heard() == (9 - 2 * concurrency, 3, 3)
    assert not project.files("cassettes/_pending")
    assert project.replay().code == 0


def test_a_run_that_dies_at_once_leaves_no_earlier_record(project):
    project.chat_suite(rows(1))
    project.record()
    for option in ("--collect-only", "--eval-base=run.json"):
        run = project.finish(project.start(option))
        assert (run.code, run.counts) == (0, (1, 0, 0))
    project.write("conftest.py", "import os; os._exit(3)")
    assert project.finish(project.start()).record is None


def test_two_recordings_at_once_keep_the_calls_of_both_judges(project, agent, server):
    project.record()
    both = threading.Barrier(2, timeout=60)
    server.respond = lambda request: (both.wait(), agent.respond(request))[1]
    judges = ["--eval-judge=one", "--eval-judge=two"]
    running = [project.start("--eval-mode=record", judge) for judge in judges]
    assert [project.finish(process).code for process in running] == [0, 0]
    assert project.replay(*judges, "--eval-judge=j").code == 0


def test_a_shared_fixture_stays_in_step_with_its_rows(project, server):
    project.rows(rows(4))
    project.test(SHARED_FIXTURE)
    for options, fixture_calls in [
        (["--eval-mode=record", "-n2"], 1),
        (["--eval-mode=rerecord", "-k", "right-1"], 1),
        (["--eval-mode=rerecord", "--eval-shard=1/2"], 1),
        (["--eval-mode=rerecord", "-n2"], 2),
    ]:
        run = project.run(*options)
        assert (run.code, server.seen["[[count]]"]) == (0, fixture_calls)
        assert ("kept its recorded answers" in run.out) == ("-n2" not in options)
        assert project.replay().counts == (4, 0, 0)


def test_an_answer_that_was_rerecorded_does_not_come_back_from_a_copy(project, server):
    project.chat_suite([row("a")])
    project.record()
    suite = (project.path / "test_evals.py").read_text()
    project.write("test_evals.py", suite.replace("test_chat", "test_second"))
    project.record()
    server.respond = lambda request: "newer"
    project.run("--eval-mode=rerecord")
    project.write("test_evals.py", suite.replace("test_chat", "test_third"))
    assert project.record().cases["a"]["output"] == "newer"
    assert len(server.requests) == 2
