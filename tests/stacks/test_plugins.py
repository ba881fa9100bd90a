"""Other pytest plugins in the same run."""

import shlex

import pytest

from tests.support.project import rows

ORDINARY = """
    import os, urllib.request

    def fetch():
        with urllib.request.urlopen(os.environ["SERVER"] + "/page") as reply:
            return reply.read()

    @pytest.mark.vcr
    def test_with_vcr(): assert fetch() == b"{}"
"""


@pytest.fixture(autouse=True)
def in_file_order(project):
    project.options += ["-p", "no:langsmith_plugin", "-p", "no:randomly"]


def test_shuffled_rows_overlap_and_replay_in_any_other_order(project, server):
    del project.options[-2:]
    project.chat_suite(rows(8), "baseline=True")
    server.answer_in_groups(4)
    recorded = project.record("--randomly-seed=1", "--eval-concurrency=4", "--snapshot-update")
    assert (recorded.code, recorded.counts) == (0, (8, 0, 0))
    assert list(recorded.cases) != sorted(recorded.cases)
    for how in (["--eval-concurrency=4"], ["-n", "2"]):
        replayed = project.replay("--randomly-seed=2", *how)
        assert (replayed.code, replayed.counts) == (0, (8, 0, 0))
        assert list(replayed.cases) != list(recorded.cases)


def test_pytest_recording_keeps_its_own_cassettes_and_makes_no_suite_serial(project, server):
    project.chat_suite(rows(4))
    for name in ("test_a_before.py", "test_z_after.py"):
        project.test(ORDINARY, name)
    server.answer_in_groups(4)
    in_groups = server.respond
    server.respond = lambda request: {} if request.path == "/page" else in_groups(request)
    recorded = project.record("--eval-concurrency=4", "--record-mode=once")
    assert (recorded.code, recorded.counts, recorded.record["notes"]) == (0, (4, 0, 0), [])
    assert len([name for name in project.files() if name.endswith("test_with_vcr.yaml")]) == 2
    assert project.replay("--eval-concurrency=4").code == 0
    assert project.replay("--block-network").code == 0


def test_block_network_in_an_earlier_test_does_not_remove_the_guard(project):
    project.test("""
        import os, socket, urllib.request

        @pytest.mark.block_network
        def test_earlier(): pass

        @pytest.mark.golden([{"input": "a"}])
        def test_socket(): socket.create_connection(os.environ["SERVER"][7:].split(":"))

        @pytest.mark.golden([{"input": "a"}])
        def test_urllib(): urllib.request.urlopen(os.environ["SERVER"])
    """)
    reasons = [case["reason"] for case in project.replay().record["cases"]]
    assert reasons == ["unrecordable client", "not recorded"]


def test_mocker_cannot_overlap_and_the_note_gives_a_command_that_does(project, server):
    project.rows(rows(4))
    project.test("""
        import os

        @pytest.mark.golden("rows.jsonl", concurrent=True)
        def test_it(case, llm, mocker):
            mocker.patch.dict(os.environ, ROW=case.id)
            llm.chat("[[sleep=0.05]]")
            assert os.environ["ROW"] == case.id
    """)
    run = project.live("--eval-concurrency=2")
    assert (run.counts, server.peak_in_flight) == ((4, 0, 0), 1)
    (note,) = run.record["notes"]
    assert "`mocker` changes the whole process" in note
    assert note.endswith("-n 2")
    server.answer_in_groups(2)
    assert project.run(*shlex.split(note.partition("run: pytest ")[2])).counts == (4, 0, 0)
