import re

import pytest

from tests.support.project import row, rows


def test_provider_failures_stay_in_the_denominator_and_fail_any_floor(project):
    project.chat_suite(rows(14, 2, 4), "min_pass_rate=0.1")
    run = project.live()
    assert (run.code, run.counts) == (1, (14, 2, 4))
    assert run.suite["pass_rate"] == 14 / 20
    assert run.suite["reasons"] == {"yes read as no": 2}
    assert re.search(r"14/20 70.0% \[48.1, 85.5\] .* 4 errors", run.out)


def test_a_miss_fails_unless_something_tolerates_it(project):
    project.chat_suite(rows(1, 1))
    run = project.live()
    assert run.code == 1
    assert "1 failed, 1 passed" in run.last_line
    assert "row wrong-0 at rows.jsonl:2" in run.out


def test_every_way_that_a_body_can_end(project):
    project.test("""
        def swallow(llm):
            try:
                llm.chat("[[status=500]]")
            except Exception:
                pass

        def bare():
            assert len("abc") == 2

        def with_message():
            assert 1 == 2, "too long"

        def two_checks():
            check(Score(False, "first"))
            check(Score(False, "second"))

        def other_assert():
            if not Score(False, "only looked at"):
                assert [] == [1], "the real cause"

        def all_of():
            assert all(Score(n < 1, f"number {n}") for n in range(3))

        BODIES = {
            "all": lambda llm: all_of(),
            "pass": lambda llm: None,
            "unawaited": lambda llm: bool(Judge(["j"], llm.session).acall("a", "Is kind.")),
            "bare": lambda llm: bare(),
            "message": lambda llm: with_message(),
            "checks": lambda llm: two_checks(),
            "other-assert": lambda llm: other_assert(),
            "listed": lambda llm: int("x"),
            "unlisted": lambda llm: {}["x"],
            "swallowed": swallow,
            "retried": lambda llm: llm.chat("[[flaky=2]]"),
            "forgotten": lambda llm: exact_match("a", "b"),
            "forgotten-agrees": lambda llm: agrees(Score(True), "fail"),
            "none": lambda llm: check(Score(None)),
            "nan": lambda llm: check(Score(float("nan"))),
            "seven": lambda llm: check(Score(7)),
            "schema": lambda llm: llm.chat("<<3>>", schema={"type": "object"}),
            "skip": lambda llm: pytest.skip("not today"),
            "exit": lambda llm: exit(0),
        }

        @pytest.mark.golden(
            [{"id": name, "input": name} for name in BODIES], min_pass_rate=0, misses=ValueError
        )
        def test_body(case, llm):
            BODIES[case.input](llm)
    """)
    run = project.live()
    assert {name: (case["outcome"], case["reason"]) for name, case in run.cases.items()} == {
        "all": ("miss", "number 1"),
        "pass": ("pass", None),
        "unawaited": ("error", "judge not awaited"),
        "bare": ("miss", 'assert len("abc") == 2'),
        "message": ("miss", "too long"),
        "checks": ("miss", "first"),
        "other-assert": ("miss", "the real cause"),
        "listed": ("miss", "ValueError"),
        "unlisted": ("error", "KeyError"),
        "swallowed": ("error", "provider error 500"),
        "retried": ("pass", None),
        "forgotten": ("error", "score never asserted"),
        "forgotten-agrees": ("error", "score never asserted"),
        "none": ("error", "invalid score"),
        "nan": ("error", "invalid score"),
        "seven": ("error", "invalid score"),
        "schema": ("miss", "reply broke its schema"),
        "skip": ("skipped", "not today"),
        "exit": ("error", "SystemExit"),
    }
    assert run.cases["checks"]["reasons"] == ["first", "second"]
    assert "9 failed, 2 passed, 1 skipped, 7 xfailed" in run.last_line


@pytest.mark.parametrize("phase", ["assert False; yield", "yield; assert False"])
def test_a_fixture_that_fails_is_an_error(project, phase):
    project.test(f"""
        @pytest.fixture
        def database():
            {phase}

        @pytest.mark.golden([{{"input": "a"}}], min_pass_rate=0)
        def test_it(case, database): pass
    """)
    run = project.run()
    assert (run.code, run.counts) == (1, (0, 0, 1))


def test_xfail_tolerates_a_miss_but_no_error_or_critical_row(project):
    project.chat_suite([*rows(0, 1, 1), row("vital", "no", tags="critical")])
    project.write(
        "conftest.py",
        """
        def pytest_itemcollected(item):
            item.add_marker("xfail")
    """,
    )
    run = project.live()
    assert "2 failed, 1 xfailed" in run.last_line


def test_a_miss_in_a_conversation_names_the_turn_and_shows_it(project):
    project.test("""
        @pytest.mark.golden([{"id": "chat", "input": ["hello", "29"]}])
        def test_dialogue(case):
            for said in case.input:
                turn(said, f"you said {said}")
                check(exact_match(said, "hello", reason="lost the thread"))
    """)
    run = project.run()
    assert run.cases["chat"]["turn"] == 2
    assert "turn 2: lost the thread" in run.out
    assert "turn 2 assistant: you said 29" in run.out


def test_metrics_reach_the_terminal_and_the_record(project):
    project.test("""
        @pytest.mark.golden([{"input": 1}, {"input": 4}])
        def test_agent(case):
            metric("steps", case.input)
            metric("leaks", case.input > 1, summary="sum")
    """)
    run = project.run("-v")
    assert {name: m["value"] for name, m in run.suite["metrics"].items()} == {
        "steps": 2.5,
        "leaks": 1,
    }
    assert "steps (mean): 2.5; leaks (sum): 1" in run.out


@pytest.mark.parametrize(("scope", "counts"), [("function", (0, 1, 0)), ("module", (0, 0, 1))])
def test_a_check_that_fails_in_a_teardown_counts(project, scope, counts):
    project.test(f"""
        @pytest.fixture(scope="{scope}")
        def ledger():
            yield
            check(Score(False, "refund issued"))

        @pytest.mark.golden([{{"input": "a"}}])
        def test_it(ledger): pass
    """)
    run = project.run()
    assert (run.code, run.counts) == (1, counts)


@pytest.mark.parametrize("concurrency", ["1", "2"])
def test_a_test_that_returns_or_yields_has_tested_nothing(project, concurrency):
    project.test("""
        pytestmark = pytest.mark.golden([{"input": "a"}], min_pass_rate=0)

        def test_returns(): return False
        async def test_returns_async(): return False
        async def test_yields(): yield
    """)
    assert project.run("--eval-concurrency", concurrency).counts == (0, 0, 3)


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
def test_a_failed_subtest_is_a_miss(project):
    project.test("""
        @pytest.mark.golden([{"input": "a"}])
        def test_it(subtests):
            for number in range(3):
                with subtests.test():
                    assert number != 1
    """)
    assert project.run().counts == (0, 1, 0)
