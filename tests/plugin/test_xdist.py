import random
import shutil
import subprocess
import sys

from tests.support.project import row, rows


def test_serial_concurrent_and_xdist_runs_are_equal(project):
    chance = random.Random(7)
    said = ["yes", "yes", "no", "maybe \ud83d", "[[count]]"]
    project.rows([row(f"r{n}", chance.choice(said), tags=chance.choice("ab")) for n in range(100)])
    project.test("""
        class Answer:
            def __init__(self, text): self.text = text

        @pytest.mark.golden("rows.jsonl", min_pass_rate=0.1)
        def test_it(case, llm):
            text = llm.chat(case.input).text
            assert Score(text == case.expected, f"said {text}", output=Answer(text))
    """)
    recorded = project.record("--eval-repeat=2", "--eval-concurrency=8")
    options = ["-n0", "--eval-concurrency=8", "-n3"]
    serial, *others = [project.replay("--eval-repeat=2", option).record for option in options]
    assert (recorded.code, serial["totals"]["cases"]) == (0, 200)
    assert serial["suites"] == recorded.record["suites"]
    for other in others:
        assert all(other[part] == serial[part] for part in ("gate", "totals", "suites", "cases"))


def test_the_row_of_a_crashed_worker_is_an_error(project):
    project.rows(rows(6))
    project.test("""
        import os

        @pytest.mark.golden("rows.jsonl", min_pass_rate=0)
        def test_it(case):
            if case.id == "right-0":
                os._exit(1)
    """)
    run = project.run("-n2")
    assert (run.code, run.counts) == (1, (5, 0, 1))
    assert run.cases["right-0"]["reason"] == "worker crashed"


SOCKET_WORKER = """
import socket
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
socketserver.execmodel = get_execmodel("thread")
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
socketserver.startserver(listener)
"""


def test_recordings_from_a_socket_worker_end_up_with_the_controller(project, tmp_path_factory):
    project.chat_suite(rows(3, 1), "baseline=True")
    elsewhere = shutil.copytree(project.path, tmp_path_factory.mktemp("worker") / "checkout")
    command = [sys.executable, "-c", SOCKET_WORKER]
    with subprocess.Popen(command, cwd=elsewhere, stdout=subprocess.PIPE, text=True) as worker:
        try:
            address = f"socket=127.0.0.1:{worker.stdout.readline().strip()}//chdir={elsewhere}"
            run = project.record("--dist=load", "--tx", address, "--snapshot-update")
        finally:
            worker.kill()
    assert run.counts == (3, 1, 0)
    replayed = project.replay()
    assert (replayed.code, replayed.counts) == (0, (3, 1, 0))


def test_no_output_or_message_ends_the_run(project):
    project.test("""
        from dataclasses import dataclass

        @dataclass
        class Loop:
            steps: list

        class Unprintable:
            def __repr__(self): raise ValueError

        @pytest.mark.golden([{"input": n} for n in range(3)])
        def test_it(case):
            loop = Loop([])
            loop.steps += [loop, loop]
            assert Score(True, output=[loop, Unprintable()])
            assert case.input, "cut emoji \\ud83d"
    """)
    assert project.run("-n2").counts == (2, 1, 0)
