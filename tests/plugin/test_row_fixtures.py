"""With golden(concurrent=True), each row has its own fixtures and the rows overlap."""

import shlex

import pytest

from tests.support.project import rows

FIXTURES = """
    import asyncio, sqlite3, threading
    events = {}

    @pytest.fixture(scope="module", autouse=True)
    def all_in_order():
        yield
        steps = ["db up", "api up", "body", "extra down", "api down", "db down"]
        assert list(events.values()) == [steps] * 8

    @pytest.fixture
    def log(case, request):
        return events.setdefault(request.node.name, []).append

    @pytest.fixture(params=["x", "y"])
    def db(tmp_path, log, request):
        assert not list(tmp_path.iterdir())
        connection = sqlite3.connect(tmp_path / request.param)  # it keeps to one thread
        connection.execute("create table t (a)")
        log("db up")
        yield connection
        connection.close()
        log("db down")

    @pytest.fixture
    async def api(db, log):
        await asyncio.sleep(0)
        log("api up")
        yield "api"
        log("api down")
"""


@pytest.mark.parametrize("define", ["def", "async def"])
@pytest.mark.parametrize(
    ("option", "in_flight"),
    [("-pno:asyncio", 4), ("--asyncio-mode=auto", 4), ("-pno:asyncio", 1)],
)
def test_each_row_gets_its_own_fixtures_once_and_in_order(
    project, server, define, option, in_flight
):
    project.rows(rows(4))
    call = "llm.chat(case.input)" if define == "def" else "await llm.achat(case.input)"
    project.test(f"""{FIXTURES}
    @pytest.mark.golden("rows.jsonl", concurrent=True)
    {define} test_it(case, llm, api, db, request):
        request.addfinalizer(lambda: request.getfixturevalue("log")("extra down"))
        db.execute("insert into t values (1)")
        {call}
        assert (api, db.execute("select count(*) from t").fetchone()) == ("api", (1,))
        request.getfixturevalue("log")("body")
    """)
    server.answer_in_groups(in_flight)
    run = project.live(f"--eval-concurrency={in_flight}", option)
    assert (run.code, run.counts, server.peak_in_flight) == (0, (8, 0, 0), in_flight)


def test_a_fixture_that_fails_or_skips_does_so_on_its_own_row(project):
    project.test("""
        closed = []

        @pytest.fixture
        def outer(case):
            yield
            closed.append(case.id)

        @pytest.fixture
        def inner(case, outer):
            assert case.id != "before"
            if case.id == "skip":
                pytest.skip("no stock")
            yield
            if case.id == "after":
                raise OSError("left open")
            check(case.id != "checked", name="ledger")

        NAMES = ["fine", "before", "skip", "after", "checked"]

        @pytest.mark.golden([{"id": n, "input": n} for n in NAMES], concurrent=True)
        def test_it(inner): pass

        def test_all_were_torn_down(): assert sorted(closed) == sorted(NAMES)
    """)
    run = project.run("--eval-concurrency=4")
    assert {name: (case["outcome"], case["reason"]) for name, case in run.cases.items()} == {
        "fine": ("pass", None),
        "before": ("error", "fixture failed: AssertionError"),
        "skip": ("skipped", "no stock"),
        "after": ("error", "fixture failed: OSError"),
        "checked": ("miss", "ledger: check failed"),
    }
    assert "3 failed, 2 passed, 1 skipped" in run.last_line


def test_overridden_and_class_fixtures_work_and_their_calls_are_the_row_s(project):
    project.rows(rows(3))
    project.write("conftest.py", "import pytest\n@pytest.fixture\ndef name(case): return case.id")
    project.test("""
        class TestBot:
            @pytest.fixture
            def name(self, name, llm):
                self.greeting = llm.chat(f"<<hello {name}>>").text
                return name.upper()

            @pytest.mark.golden("rows.jsonl", concurrent=True)
            def test_it(self, case, name):
                assert (self.greeting, name) == (f"hello {case.id}", case.id.upper())
    """)
    assert project.record("--eval-concurrency=3").counts == (3, 0, 0)
    assert project.replay("-k", "right-1").counts == (1, 0, 0)


def test_a_suite_that_cannot_overlap_says_what_to_do(project, server):
    project.rows(rows(3))
    project.test("""
        @pytest.mark.golden("rows.jsonl")
        def test_undeclared(llm, tmp_path): llm.chat("[[sleep=0.02]]")

        @pytest.fixture
        def settings(monkeypatch): monkeypatch.setenv("SHOP", "1")

        @pytest.mark.golden("rows.jsonl", concurrent=True)
        def test_patched(llm, settings): llm.chat("[[sleep=0.02]]")
    """)
    run = project.live("--eval-concurrency=2")
    undeclared, patched = run.record["notes"]
    assert "`tmp_path`" in undeclared
    assert "concurrent=True" in undeclared
    assert "`monkeypatch` changes the whole process" in patched
    assert (run.code, server.peak_in_flight) == (0, 1)
    advised = shlex.split(patched.partition("run: pytest")[2])
    assert advised[-2:] == ["-n", "2"]
    assert project.run(*advised).counts == (3, 0, 0)
