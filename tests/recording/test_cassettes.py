import json
import resource
import shlex

import pytest

from tests.support.project import row, rows
from tests.support.server import failure

SUITE = """
@pytest.mark.golden("rows.jsonl")
def test_chat(case, llm):
    tools = [{"type": "function", "function": {"name": "lookup"}}]
    messages = [{"role": "system", "content": "Be kind.\\nBe brief."}]
    messages.append({"role": "user", "content": case.input})
    assert llm.chat(messages, temperature=0, tools=tools).text == case.expected
"""


def test_a_replay_needs_no_server_and_equals_the_recording(project):
    project.chat_suite([*rows(2, 1), row("retried", "yes>> [[flaky=1]] <<")], "min_pass_rate=0.5")
    recorded = project.record()
    project.write("pytest.ini", "[pytest]\neval_model = m")
    replayed = project.replay()
    assert replayed.code == 0
    assert replayed.record["suites"] == recorded.record["suites"]
    assert "evals: REPLAY" in replayed.out
    assert replayed.record["spent"] == 0


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Be brief.", "Be long.", '+ messages[0].content: "Be long."'),
        ("temperature=0", "temperature=1", "+ temperature: 1"),
        ("temperature=0", "temperature=False", "+ temperature: false"),
        ("lookup", "search", '- tools[0].function.name: "lookup"'),
    ],
)
def test_a_changed_request_shows_a_diff_and_a_command_that_works(project, old, new, shown):
    project.rows([row("it's a row")])
    project.test(SUITE)
    project.record("--eval-model=other")
    project.test(SUITE.replace(old, new))
    run = project.replay("--eval-model=other")
    assert (run.code, run.counts) == (1, (0, 0, 1))
    detail = run.record["cases"][0]["detail"]
    assert shown in detail
    assert "Be kind." not in detail
    assert project.run(*shlex.split(detail.splitlines()[-1])[1:]).code == 0
    assert project.replay("--eval-model=other").code == 0


def test_another_model_is_not_recorded(project):
    project.chat_suite(rows(1))
    project.record()
    assert project.replay("--eval-model=other").cases["right-0"]["reason"] == "not recorded"


def test_record_asks_only_for_what_is_missing_and_live_touches_nothing(project, server):
    project.chat_suite(rows(2, failing=1))
    project.record("--eval-retries=0")
    assert len(project.files()) == 2
    project.rows(rows(3))
    project.record()
    assert len(server.requests) == 4
    before = project.files()
    project.rows(rows(4))
    project.live()
    assert (len(server.requests), project.files()) == (8, before)


def test_rerecord_is_quiet_for_equal_answers_and_loses_nothing_in_an_outage(project, server):
    project.chat_suite(rows(2))
    project.record()
    before = project.files()
    project.run("--eval-mode=rerecord")
    assert (len(server.requests), project.files()) == (4, before)
    server.respond = lambda request: failure(500)
    assert project.run("--eval-mode=rerecord", "--eval-retries=0").counts == (0, 0, 2)
    assert project.files() == before
    server.respond = lambda request: "no"
    project.run("--eval-mode=rerecord")
    assert project.replay().counts == (0, 2, 0)


def test_repeats_and_equal_requests_are_kept_apart(project):
    project.test("""
        @pytest.mark.golden([{"input": "[[count]]"}])
        def test_it(case, llm, repeat):
            said = [int(llm.chat(case.input).text) for _ in range(2)]
            assert said == [2 * repeat + 1, 2 * repeat + 2]
    """)
    project.record("--eval-repeat=2")
    assert project.replay("--eval-repeat=3").counts == (2, 0, 1)


def test_a_full_disk_stops_the_run_and_keeps_the_older_cassette(project, server):
    project.chat_suite(rows(3))
    project.record()
    before = project.files()
    server.respond = lambda request: "long " * 20_000
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))  # noqa: E731
    run = project.run("--eval-mode=rerecord", "-s", preexec_fn=limit)
    assert (run.code, len(server.requests)) == (1, 4)
    assert "Could not write" in run.out
    assert project.files("cassettes/test_evals") == before


def test_two_recordings_at_once_corrupt_nothing(project):
    project.chat_suite(rows(30, 5), "baseline=True")
    both = [project.start("--eval-mode=rerecord", "--snapshot-update") for _ in range(2)]
    assert [project.finish(process).code for process in both] == [0, 0]
    assert (project.replay().code, len(project.files())) == (0, 35)


@pytest.mark.parametrize(
    ("damage", "said", "repairable"),
    [
        (lambda text: text[:50], "is damaged", True),
        (lambda text: f"<<<<<<< HEAD\n{text}=======\n", "merge conflict", True),
        (lambda text: text.replace('"choices"', '"gone"'), "is damaged", True),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer", False),
    ],
)
def test_a_damaged_cassette_is_named_with_its_repair(project, damage, said, repairable):
    project.chat_suite(rows(1))
    project.record()
    ((name, text),) = project.files().items()
    project.write(name, damage(text.decode()))
    detail = project.replay().cases["right-0"]["detail"]
    assert name in detail
    assert said in detail
    assert ("--eval-mode=rerecord" in detail) == repairable
    assert (project.run("--eval-mode=rerecord").code == 0) == repairable


def test_prune_deletes_only_rows_that_are_gone_where_all_ran(project):
    project.chat_suite([*rows(2), row("gone"), row("resting")])
    project.record("--eval-model=m", "--eval-model=other", "--eval-repeat=2")
    project.write("cassettes/test_evals/test_chat/m/notes.json", "{}")
    before = set(project.files())
    project.rows([*rows(2), row("resting", tags="draft")])
    project.replay("--eval-prune", "-k", "right-0")
    assert set(project.files()) == before
    run = project.replay("--eval-prune")
    deleted = sorted(name.split("/", 3)[3] for name in before - set(project.files()))
    assert deleted == ["m/gone.json", "m/gone.r1.json"]
    assert "deleted test_evals/test_chat/m/gone.json" in run.out


def test_ignored_text_may_change(project):
    project.test("""
        import os

        @pytest.mark.golden([{"input": "a"}])
        def test_it(llm): llm.chat(f"Today is {os.environ['TODAY']}")
    """)
    project.record(env={"TODAY": "2027-01-02"})
    assert project.replay(env={"TODAY": "2027-01-03"}).code == 1
    project.ini(r"eval_ignore = \d{4}-\d\d-\d\d")
    assert project.replay(env={"TODAY": "2027-01-03"}).code == 0


def test_a_wider_fixture_has_its_own_cassette_whichever_test_comes_first(project, server):
    project.rows(rows(2))
    project.test("""
        import os, httpx

        @pytest.fixture(scope="session")
        def index():
            yield httpx.get(os.environ["SERVER"] + "/build").json()
            httpx.get(os.environ["SERVER"] + "/drop")

        def test_ordinary(index): pass

        @pytest.mark.golden("rows.jsonl")
        def test_it(case, index): assert index == {"at": "/build"}
    """)
    server.respond = lambda request: {"at": request.path}
    assert "not recorded" in project.replay().out
    project.record()
    ((name, text),) = project.files().items()
    assert (name, len(json.loads(text)["calls"])) == (
        "cassettes/_fixtures/test_evals/index.json",
        2,
    )
    assert project.replay().code == 0
    assert project.replay("-k", "right-1", "--eval-concurrency=2").code == 0


def test_a_fixture_that_rests_on_a_parameter_has_a_cassette_for_each_value(project, server):
    project.test("""
        import os, httpx

        @pytest.fixture(scope="module", params=["small", "large"])
        def size(request): return request.param

        @pytest.fixture(scope="module")
        def index(size): return httpx.get(f"{os.environ['SERVER']}/{size}").json()

        @pytest.mark.golden([{"input": "a"}])
        def test_it(index, size): assert index == {"at": f"/{size}"}
    """)
    server.respond = lambda request: {"at": request.path}
    project.record()
    assert project.replay().counts == (2, 0, 0)


def test_indirect_extended_and_late_fixtures_overwrite_no_cassette(project, server):
    project.write(
        "conftest.py",
        """
        import os, httpx, pytest

        @pytest.fixture(scope="module")
        def index(request): return httpx.get(f"{os.environ['SERVER']}/{request.param}").json()

        @pytest.fixture(scope="module")
        def late(): return httpx.get(os.environ["SERVER"] + "/late").json()
    """,
    )
    project.test("""
        import os, httpx
        pytestmark = pytest.mark.golden([{"id": "a", "input": "a"}, {"id": "b", "input": "b"}])

        @pytest.fixture(scope="module")
        def index(index): return [index, httpx.get(os.environ["SERVER"] + "/more").json()]

        @pytest.mark.parametrize("index", ["faq"], indirect=True)
        def test_faq(index): assert index == [{"at": "/faq"}, {"at": "/more"}]

        @pytest.mark.parametrize("index", ["policy"], indirect=True)
        def test_policy(index): assert index[0] == {"at": "/policy"}

        def test_late(request): assert request.getfixturevalue("late")
    """)
    server.respond = lambda request: {"at": request.path}
    assert project.record().counts == project.replay().counts == (6, 0, 0)
    assert project.replay("test_evals.py::test_late[b]").counts == (1, 0, 0)


def test_a_cassette_miss_in_the_applications_own_worker_does_not_hang(project):
    project.test("""
        import os, httpx
        from multiprocessing.pool import ThreadPool

        @pytest.mark.golden([{"input": "a"}])
        def test_it():
            with ThreadPool(2) as pool:
                pool.map_async(httpx.get, [os.environ["SERVER"]]).get(timeout=60)
    """)
    run = project.replay()
    assert run.suite["error_reasons"] == {"not recorded": 1}
    assert "Unhandled" not in run.out


def test_work_that_outlives_its_row_stays_offline_in_replay(project):
    project.test("""
        import os, threading, httpx

        def after_the_run():
            threading.main_thread().join()
            httpx.get(os.environ["SERVER"])

        @pytest.mark.golden([{"input": "a"}])
        def test_it(): threading.Thread(target=after_the_run).start()
    """)
    assert "has not been recorded" in project.replay().out


def test_a_model_call_at_import_is_recorded_for_whichever_file_comes_first(project, server):
    project.write(
        "app.py",
        """
        import os, httpx
        INDEX = httpx.post(os.environ["SERVER"] + "/v1/embeddings", json={"model": "m"}).json()
    """,
    )
    for name in ("test_one.py", "test_two.py"):
        project.test(
            """
            import app

            @pytest.mark.golden([{"input": "a"}])
            def test_it(): assert app.INDEX == {"data": [1]}
        """,
            name,
        )
    server.respond = lambda request: {"data": [1]}
    run = project.replay()
    assert not run.record["gate"]["passed"]
    assert "pytest --eval-mode=record" in run.out
    project.record()
    assert project.replay("test_two.py").counts == (1, 0, 0)
