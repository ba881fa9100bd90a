import signal
import threading
import time

import pytest

from tests.support.project import row, rows


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("define", ["def", "async def"])
@pytest.mark.parametrize("plugin", ["-pno:asyncio", "--asyncio-mode=auto"])
def test_rows_overlap_run_once_and_keep_their_own_output(project, server, define, plugin):
    project.rows(rows(12))
    call = "llm.chat(case.input)" if define == "def" else "await llm.achat(case.input)"
    project.test(f"""
        import logging, sys

        @pytest.mark.golden("rows.jsonl")
        {define} test_it(case, llm):
            print("before", case.id)
            {call}
            print("after", case.id, file=sys.stderr)
            logging.warning("logged %s", case.id)
    """)
    project.write(
        "conftest.py",
        """
        def pytest_runtest_logreport(report):
            if report.when == "call":
                name = report.nodeid.partition("[m-")[2][:-1]
                assert report.capstdout == f"before {name}\\n"
                assert report.capstderr == f"after {name}\\n"
                assert report.caplog.endswith(f"logged {name}") and "\\n" not in report.caplog
    """,
    )
    server.answer_in_groups(4)
    run = project.live("--eval-concurrency=4", plugin)
    assert (run.code, run.counts) == (0, (12, 0, 0))
    assert list(run.cases) == [each["id"] for each in rows(12)]
    assert (len(server.requests), server.peak_in_flight) == (12, 4)


def test_no_row_starts_ahead_of_its_marks_or_its_wider_fixtures(project, server):
    project.rows([*rows(3), row("unfinished", tags="draft")])
    project.test("""
        @pytest.fixture(scope="module", params=["x", "y"])
        def index(request):
            state = {"name": request.param, "open": True}
            yield state
            state["open"] = False

        @pytest.mark.golden("rows.jsonl")
        @pytest.mark.parametrize("v", ["on", pytest.param("off", marks=pytest.mark.skipif("True"))])
        def test_it(case, llm, index, v):
            llm.chat(f"{index['name']} {v} {case.id} [[sleep=0.02]]")
            assert index["open"]
    """)
    assert project.live("--eval-concurrency=8").counts == (6, 0, 0)
    asked = sorted(request.prompt.partition(" [[")[0] for request in server.requests)
    assert asked == [f"{name} on right-{n}" for name in "xy" for n in range(3)]


def test_exit_first_stops_the_spending(project, server):
    project.chat_suite([row("bad", "no"), *rows(100)])
    run = project.live("-x", "--eval-concurrency=4")
    assert (run.code, run.counts) == (1, (0, 1, 0))
    assert len(server.requests) <= 4


def test_ctrl_c_stops_the_spending_and_keeps_the_finished_rows(project, server):
    project.chat_suite([*rows(2), *(row(f"stuck-{n}") for n in range(50))])
    release = threading.Event()
    server.respond = lambda r: ("stuck" in r.prompt and release.wait(60), server.echo(r))[1]
    reset = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    process = project.start("--eval-mode=record", "--eval-concurrency=4", preexec_fn=reset)
    wait_until(lambda: len(server.requests) == 6)
    process.send_signal(signal.SIGINT)
    run = project.finish(process)
    release.set()
    assert (run.code, len(server.requests), len(project.files())) == (2, 6, 2)
    assert not run.record["gate"]["passed"]


def test_a_killed_recording_resumes(project, server):
    project.chat_suite([*rows(3), row("stuck")])
    release = threading.Event()
    server.respond = lambda r: ("stuck" in r.prompt and release.wait(60), server.echo(r))[1]
    process = project.start("--eval-mode=record")
    wait_until(lambda: len(server.requests) == 4)
    process.kill()
    project.finish(process)
    release.set()
    assert project.record().counts == (4, 0, 0)
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("option", "in_flight"), [("-n0", 1), ("--eval-concurrency=4", 4), ("-n2", 2)]
)
def test_the_budget_holds_for_the_whole_run_with_the_judge(project, server, option, in_flight):
    project.rows(rows(30))
    project.test("""
        @pytest.mark.golden("rows.jsonl", judges=["j"], min_pass_rate=0)
        def test_it(case, llm, judge):
            llm.chat("a")
            assert judge('<<{"verdict": "pass"}>>', "Is fine.")
    """)
    run = project.live("--eval-budget=0.01", option)
    assert run.code == 1
    assert 10 <= len(server.requests) < 10 + in_flight
    assert set(run.suite["error_reasons"]) == {"budget spent"}
    assert run.record["spent"] == pytest.approx(0.001 * len(server.requests))


@pytest.mark.parametrize("marker", ["anyio", "asyncio"])
def test_async_rows_work_under_other_plugins(project, marker):
    project.rows(rows(2))
    project.test(f"""
        @pytest.fixture(scope="module")
        def anyio_backend(): return "asyncio"

        @pytest.mark.{marker}
        @pytest.mark.golden("rows.jsonl")
        async def test_it(case, llm):
            assert exact_match((await llm.achat(case.input)).text, "yes")
    """)
    assert project.record().counts == (2, 0, 0)
    assert project.replay("--eval-concurrency=2").counts == (2, 0, 0)


def test_rows_see_the_context_variables_that_a_wider_fixture_set(project):
    project.rows(rows(3))
    project.test("""
        from contextvars import ContextVar
        tenant = ContextVar("tenant")

        @pytest.fixture(scope="module", autouse=True)
        def signed_in(): tenant.set("shop")

        @pytest.mark.golden("rows.jsonl")
        def test_it(): assert tenant.get() == "shop"
    """)
    assert project.run("--eval-concurrency=2").counts == (3, 0, 0)


def test_rows_that_wait_overlap_in_replay_too(project):
    project.rows(rows(8))
    project.test("""
        import threading
        together = threading.Barrier(4, timeout=30)

        @pytest.mark.golden("rows.jsonl")
        def test_it(): together.wait()
    """)
    assert project.replay("--eval-concurrency=4").counts == (8, 0, 0)


def test_a_replay_uses_threads_only_for_rows_that_wait(project):
    project.rows(rows(8))
    project.test("""
        import contextvars, threading

        TENANT, ALL_HERE = contextvars.ContextVar("tenant"), threading.Barrier(4, timeout=30)

        @pytest.fixture(scope="module")
        def tenant():
            TENANT.set("ours")

        @pytest.mark.golden([{"input": "a"}])
        def test_computing(case):
            assert threading.current_thread() is threading.main_thread()

        @pytest.mark.golden("rows.jsonl")
        def test_waiting(case, tenant):
            ALL_HERE.wait()
            assert TENANT.get() == "ours"
    """)
    assert project.replay("--eval-concurrency=4").counts == (9, 0, 0)
