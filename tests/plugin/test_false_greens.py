"""Ways in which a run could end with exit code 0 after something broke."""

import json
import shlex

import pytest

from tests.support.project import CHAT_TEST, row, rows

ANSWERS = """
    @pytest.mark.golden("rows.jsonl"{})
    def test_chat(case):
        if case.input == "skip":
            pytest.skip("no key")
        assert exact_match(case.input, "yes")
"""


def answers(project, marker="", **said):
    """A suite that needs no model: each row says what it is given."""
    project.rows([{"id": name, "input": text} for name, text in said.items()])
    project.test(ANSWERS.format(marker and f", {marker}"))


def kinds(run):
    assert (run.code == 0) == run.record["gate"]["passed"]
    return [problem["kind"] for problem in run.record["gate"]["problems"]]


@pytest.fixture
def baselined(project):
    answers(project, "baseline=True", a="yes", b="no")
    project.write("other/test_other.py", "def test_other(): pass")
    assert project.run("--snapshot-update").code == 0
    return project.path / "test_evals.py"


@pytest.mark.parametrize(
    "edit",
    [
        lambda file, text: file.write_text(f"{text}\npytest.importorskip('absent')"),
        lambda file, text: file.rename(file.with_name("evals.py")),
        lambda file, text: file.write_text(f"{text}\ndef test_chat(): pass"),
        lambda file, text: file.write_text(text.replace("def test_chat", "def chat")),
        lambda file, text: file.with_name("conftest.py").write_text(
            f"collect_ignore=[{file.name!r}]"
        ),
    ],
    ids=["skipped", "renamed", "shadowed", "no-longer-a-test", "ignored-by-conftest"],
)
def test_a_baseline_whose_suite_is_gone_fails_the_run(project, baselined, edit):
    edit(baselined, baselined.read_text())
    run = project.run()
    assert kinds(run) == ["gone"]
    assert "delete __snapshots__/test_evals/test_chat.baseline" in run.out


def test_a_gone_suite_fails_only_the_runs_that_would_have_selected_it(project, baselined):
    baselined.write_text(
        baselined.read_text()
        .replace("def test_chat", "def test_new(): pass\ndef chat")
        .replace("@pytest", "#")
    )
    for narrowed in (
        "-k other",
        "other",
        "test_evals.py::test_new",
        "-m 'not golden'",
        "--ignore=test_evals.py",
    ):
        assert project.run(*shlex.split(narrowed)).code == 0
    for selected in ("-k 'not other'", "test_evals.py", "-n2"):
        assert kinds(project.run(*shlex.split(selected))) == ["gone"]


def test_a_suite_with_a_floor_cannot_be_skipped_on_import_or_shadowed(project):
    source = CHAT_TEST.format(marker=", min_pass_rate=0.5")
    project.rows(rows(1))
    project.test(f"pytest.importorskip('absent')\n{source}")
    assert kinds(project.run()) == ["gone"]
    project.test(source * 2)
    assert "Two evals have this name" in project.run().out


def test_a_marker_that_gives_no_rows_is_refused(project):
    project.test("""
        import unittest

        class TestBot(unittest.TestCase):
            @pytest.mark.golden([{"input": "a"}])
            def test_it(self): pass
    """)
    run = project.run()
    assert run.code == 4
    assert "would run with no rows" in run.out


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize(
    ("define", "hang"), [("def", "time.sleep"), ("async def", "await asyncio.sleep")]
)
def test_a_timeout_is_an_error_and_the_run_goes_on(project, concurrency, define, hang):
    project.test(f"""
        import asyncio, time

        ROWS = [{{"id": id, "input": seconds}} for id, seconds in dict(a=600, b=600, c=0).items()]

        @pytest.mark.timeout(1.5, func_only=True)
        @pytest.mark.golden(ROWS, baseline=True, misses=Exception)
        {define} test_it(case): {hang}(case.input)
    """)
    run = project.run("--snapshot-update", f"--eval-concurrency={concurrency}")
    assert (run.code, run.counts, run.suite["error_reasons"]) == (1, (1, 0, 2), {"timeout": 2})
    (baseline,) = project.files("__snapshots__").values()
    assert json.loads(baseline)["runs"][0]["rows"] == {"c": "pass"}


def test_skipping_a_critical_row_or_a_whole_variant_fails_the_run(project):
    project.test("""
        @pytest.mark.skipif(True, reason="no key")
        @pytest.mark.golden([{"input": "a", "tags": "critical"}])
        def test_vital(): pass

        @pytest.mark.golden([{"input": "a"}], min_pass_rate=0.5)
        @pytest.mark.parametrize("model", ["on", pytest.param("off", marks=pytest.mark.skip)])
        def test_models(model): pass

        @pytest.mark.skip
        @pytest.mark.golden([{"input": "a"}])
        def test_ungated(): pass
    """)
    run = project.run()
    assert kinds(run) == ["skipped", "skipped"]
    assert "models [off]: every row was skipped" in run.out
    assert "PASSED" not in project.run("-k", "ungated").out


def test_a_row_of_the_baseline_may_be_skipped_only_once_that_is_accepted(project, baselined):
    answers(project, "baseline=True", a="skip", b="no")
    assert kinds(project.run()) == ["skipped"]
    assert [project.run(*args).code for args in (["--snapshot-update"], [])] == [0, 0]


@pytest.mark.parametrize("accept", ["--snapshot-update", "--eval-mode=record"])
def test_a_fixed_miss_cannot_return_unnoticed(project, baselined, accept):
    answers(project, "baseline=True", a="yes", b="yes")
    run = project.run()
    assert (kinds(run), run.counts) == (["fixed"], (2, 0, 0))
    assert project.run(accept).code == 0
    answers(project, "baseline=True", a="yes", b="no")
    assert kinds(project.run()) == ["misses"]


def test_recording_never_adds_a_miss_to_the_baseline(project, baselined):
    before = project.files("__snapshots__")
    answers(project, "baseline=True", a="no", b="maybe", c="no")
    assert project.record("--eval-gate=paired").code == 1
    assert project.files("__snapshots__") == before


def test_a_failed_score_that_was_never_asserted_is_an_error(project):
    project.test("""
        @pytest.mark.golden([{"input": "a"}], min_pass_rate=0)
        def test_it(case):
            assert exact_match("a", "a")
            exact_match("a", "b")
    """)
    run = project.run()
    assert (run.code, run.counts) == (1, (0, 0, 1))
    assert "The score made at test_evals.py:7 was never asserted" in run.out


def test_the_paired_gate_is_strict_where_its_test_could_not_fail(project):
    answers(project, "baseline=True", **dict.fromkeys("abcd", "yes"))
    project.run("--snapshot-update")
    answers(project, "baseline=True", **dict.fromkeys("abcd", "no"))
    run = project.live("--eval-gate=paired")
    assert kinds(run) == ["misses"]
    assert "the gate is strict" in run.out


@pytest.mark.parametrize("option", ["-n0", "-n1", "--eval-concurrency=2"])
def test_a_rerun_retries_an_error_and_never_replaces_a_miss(project, server, option):
    flaky = {"id": "flaky", "input": "<<2>> [[flaky=1]]", "expected": "2"}
    project.chat_suite(
        [{"id": "vital", "input": "[[count]]", "expected": "2", "tags": "critical"}, flaky]
    )
    run = project.live("--reruns=2", "--eval-retries=0", option)
    assert (run.code, run.counts, len(server.requests)) == (1, (1, 1, 0), 3)
    assert run.cases["vital"]["output"] == "1"
    assert "1 failed, 1 passed" in run.last_line


def test_a_leak_test_sees_the_real_log_and_ordinary_tests_an_untouched_process(project):
    project.test("""
        import gc, logging, os, sys

        def leak(caplog):
            logging.warning(os.environ["SHOP_API_KEY"])
            assert os.environ["SHOP_API_KEY"] not in caplog.text

        def test_before(caplog): leak(caplog)

        @pytest.mark.golden([{"input": "a"}])
        def test_eval(caplog): leak(caplog)

        @pytest.mark.golden([{"input": "a"}])
        def test_pooled(): pass

        def test_after(caplog): leak(caplog)

        def test_process():
            assert gc.get_threshold()[0] < 10_000 and not gc.get_freeze_count()
            assert not hasattr(logging.Logger.callHandlers, "__wrapped__")
            assert not any("write" in vars(stream) for stream in (sys.stdout, sys.__stderr__))
            assert "OPENAI_API_KEY" not in os.environ
    """)
    run = project.run("--eval-concurrency=2", env={"SHOP_API_KEY": "sk-0123456789abcdef"})
    assert "3 failed, 2 passed" in run.last_line


@pytest.mark.parametrize(
    "statement",
    [
        'assert False, f"score {value}"',
        'assert False, "score %s, too low" % value',
        'pytest.fail("score " + str(value))',
    ],
)
def test_an_accepted_message_is_still_accepted_with_other_values(project, statement):
    source = """
        @pytest.mark.golden([{{"input": "a"}}], baseline=True)
        def test_it():
            value = {}
            assert value, f"no score: {{value}}"
            {}
    """
    project.test(source.format(0.5, statement))
    project.run("--snapshot-update")
    for value, code in ((0.6, 0), ("'high'", 0), (0, 1)):
        project.test(source.format(value, statement))
        assert project.run().code == code


def test_each_reason_of_a_miss_is_counted(project):
    project.test("""
        @pytest.mark.golden([{"input": n} for n in range(4)])
        def test_it():
            check(Score(False, "missing fact"))
            check(Score(False, "leaked card number"))
    """)
    assert project.run().suite["reasons"] == {"leaked card number": 4, "missing fact": 4}


@pytest.mark.parametrize("ids", ["None", "repr"])
def test_a_model_that_is_an_object_replays(project, ids):
    project.test(f"""
        class Client: pass

        @pytest.mark.golden([{{"input": "a"}}])
        @pytest.mark.parametrize("model", [Client()], ids={ids})
        def test_it(model): LLM("m").chat("hello")
    """)
    assert project.record().code == 0
    assert project.replay().code == 0


def test_a_floor_is_not_judged_on_rows_that_were_picked_by_hand(project):
    answers(project, "min_pass_rate=0.5", a="yes", b="yes", c="no", d="no")
    for picked in (["test_evals.py::test_chat[c]", "test_evals.py::test_chat[d]"], ["-k", "[c]"]):
        run = project.run(*picked)
        assert run.code == 0
        assert "its floor was not judged" in run.out
    assert kinds(project.run("-k", "not [a]")) == ["floor"]
    answers(project, "min_pass_rate=0.9", a="yes", b="yes", c="no", d="yes")
    assert kinds(project.run("test_evals.py::test_chat[c]")) == ["floor"]  # nothing could save it


def test_named_checks_each_have_a_rate_and_a_floor(project):
    source = """
        ROWS = [{{"id": f"r{{n}}", "input": n}} for n in range(10)]

        @pytest.mark.golden(ROWS, min_pass_rate={})
        def test_it(case):
            check(True, name="safe")
            check(case.input > 0, name="tone")
            check(Score(True, vacuous=None if case.input < 4 else "blank"), name="facts")
    """
    project.test(source.format({"safe": 1.0, "tone": 0.9}))
    run = project.run()
    assert run.code == 0
    rates = {name: (each["passed"], each["cases"]) for name, each in run.suite["checks"].items()}
    assert rates == {"safe": (10, 10), "tone": (9, 10), "facts": (4, 4)}
    assert run.suite["checks"]["tone"]["interval"] == pytest.approx([0.59585, 0.98212], abs=1e-5)
    for floors, problem in (
        ({"tone": 0.95}, "floor"),
        ({"safe": 1}, "misses"),
        ({"tone": 0, "sfae": 1}, "floor"),
    ):
        project.test(source.format(floors))
        assert kinds(project.run()) == [problem]


def test_a_check_that_asked_for_nothing_in_the_whole_suite_fails_the_run(project):
    project.test("""
        @pytest.mark.golden([{"id": "a", "input": 1}, {"id": "b", "input": 2}])
        def test_it(case):
            assert Score(True, vacuous="a blank cell" if case.input == 1 else None)
            assert Score(True, vacuous="a blank cell")
    """)
    run = project.run()
    assert kinds(run) == ["vacuous"]
    assert "the check at test_evals.py:7 could not fail in any row (a blank cell)" in run.out
    assert project.run("-k", "[a]").code == 0


class TestMaxErrorRate:
    def test_that_share_of_outages_passes_and_stays_in_the_denominator(self, project):
        project.chat_suite(rows(9, failing=1), "max_error_rate=0.1")
        run = project.live()
        assert (run.code, run.counts, run.suite["pass_rate"]) == (0, (9, 0, 1), 0.9)
        assert kinds(project.record()) == kinds(project.replay()) == ["errors"]
        project.chat_suite(rows(8, failing=2), "max_error_rate=0.1")
        assert kinds(project.live()) == ["error_rate"]

    def test_it_covers_only_the_provider_s_own_failures(self, project):
        outage = "[[status=503]]"
        project.rows(
            [
                *(row(name, outage) for name in ("sdk", "swallowed", "then-a-bug")),
                row("vital", outage, tags="critical"),
                row("bad-request", "[[status=400]]"),
                row("bug"),
                row("fine"),
            ]
        )
        project.test("""
            import httpx, os

            @pytest.mark.golden("rows.jsonl", max_error_rate=0.9)
            def test_it(case):
                body = {"model": "m", "messages": [{"role": "user", "content": case.input}]}
                reply = httpx.post(os.environ["SERVER"] + "/v1/chat/completions", json=body)
                if "bug" in case.id:
                    {}["oops"]
                if case.id != "swallowed":
                    reply.raise_for_status()
        """)
        run = project.live()
        assert {id for id, case in run.cases.items() if case["tolerated"]} == {"sdk", "swallowed"}
        assert (run.code, run.counts) == (1, (1, 0, 6))
        assert 'test_evals.py:11 in test_it\n    {}["oops"]' in run.cases["bug"]["traceback"]


def test_a_worker_can_spend_what_another_has_left(project, server):
    project.rows(rows(9))
    project.test(CHAT_TEST.format(marker=""))
    project.test(CHAT_TEST.format(marker="").replace('"rows.jsonl"', str(rows(1))), "test_short.py")
    run = project.live("-n2", "--dist=loadfile", "--eval-budget=0.0105")
    assert (run.code, len(server.requests)) == (0, 10)
