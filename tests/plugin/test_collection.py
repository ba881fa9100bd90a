import pytest

from tests.support.project import row, rows


def setups(run):
    return [(suite["name"], suite["model"], suite["variant"]) for suite in run.record["suites"]]


def test_a_run_with_no_evals_is_untouched(project):
    project.write(
        "test_plain.py",
        """
        import os, socket, sys, threading

        def test_plain():
            assert not {"httpx", "pydantic", "pytest_supportbot_evals.rows"} & set(sys.modules)
            assert "connect" not in vars(socket.socket)
            assert not hasattr(threading.Thread.start, "__wrapped__")
            assert "OPENAI_API_KEY" not in os.environ
    """,
    )
    run = project.run("-q")
    assert (run.code, run.record) == (0, None)
    assert len(run.out.splitlines()) == 2


def test_a_replay_imports_no_http_library(project):
    project.chat_suite(rows(1))
    project.record()
    project.write(
        "test_last.py",
        """
        import sys
        def test_last(): assert not {"httpx", "pydantic"} & set(sys.modules)
    """,
    )
    assert project.replay().code == 0


def test_models_variants_and_repeats_multiply_only_where_they_are_used(project):
    project.test("""
        ROWS = [{"id": "a", "input": "a"}]

        @pytest.mark.golden(ROWS, models=["own"])
        @pytest.mark.parametrize("prompt", ["v1", "vé"])
        def test_prompts(case, model, prompt, repeat):
            assert repeat == 0

        @pytest.mark.golden(ROWS)
        def test_ini(llm): pass

        @pytest.mark.golden(ROWS)
        def test_no_model(case): pass

        @pytest.mark.golden(ROWS)
        @pytest.mark.parametrize("model", ["x"])
        def test_own_models(model, llm): assert llm.model == "x"
    """)
    run = project.run("--eval-repeat=2", "-v")
    assert setups(run) == [
        ("prompts", "own", "v1"),
        ("prompts", "own", "vé"),
        ("ini", "m", None),
        ("no_model", None, None),
        ("own_models", "x", None),
    ]
    assert run.record["suites"][0]["pass_hat_k"] == [0.5, 0]
    assert "1 flaky: a" in run.out
    run = project.run("--eval-model=one", "--eval-model=two", "-k", "v1")
    assert setups(run) == [("prompts", "one", "v1"), ("prompts", "two", "v1")]


def test_a_project_may_have_its_own_llm_fixture(project):
    project.test("""
        @pytest.fixture
        def llm(): return "mine"

        @pytest.mark.golden([{"input": "a"}])
        def test_it(case, llm): assert llm == "mine"
    """)
    run = project.run()
    assert (run.code, setups(run)) == (0, [("it", None, None)])


def test_tags_and_ids_in_any_script_select_and_stay_readable_in_any_locale(project):
    project.chat_suite(
        [row("환불-1", "no"), row("退款"), row("a", tags="Angry; long"), row("b", tags="draft")],
        "baseline=True",
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = project.record("--snapshot-update", env=ascii_only)
    assert (run.code, run.counts, run.record["totals"]["skipped"]) == (0, (2, 1, 0), 1)
    for folder in ("cassettes", "__snapshots__"):
        assert "환불-1".encode() in b"".join(project.files(folder).values())
    assert set(project.replay("-k", "退款 or angry").cases) == {"退款", "a"}


def test_suites_of_one_name_and_lookalike_ids_share_nothing(project):
    source = """
        IDS = ["A", "a", "../a", "a b", "a_b"]

        @pytest.mark.golden([{{"id": id, "input": "<<{0}>>" + id}} for id in IDS])
        def test_same(case, llm): assert llm.chat(case.input).text == "{0}"
    """
    project.test(source.format(1), "test_one.py")
    project.test(source.format(2), "test_two.py")
    project.record()
    assert len({name.lower() for name in project.files()}) == 10
    run = project.replay()
    assert (run.counts, len(run.record["suites"])) == ((10, 0, 0), 2)


def test_a_live_suite_is_deselected_in_replay_and_never_recorded(project):
    project.chat_suite(rows(2), "live=True")
    run = project.replay()
    assert "2 live rows were deselected" in run.out
    assert project.record().counts == (2, 0, 0)
    assert not project.files()


def test_last_failed_reruns_just_the_failed_row(project):
    project.chat_suite(rows(2, 1))
    project.live()
    assert list(project.live("--lf").cases) == ["wrong-0"]


@pytest.mark.parametrize(
    ("marker", "said"),
    [
        ("min_pass_rate=90", "from 0 to 1"),
        ("min_rate=0.9", "unexpected keyword argument 'min_rate'"),
        ("misses=['ValueError']", "exception classes"),
    ],
)
def test_a_wrong_marker_says_what_to_write(project, marker, said):
    project.chat_suite(rows(1), marker)
    run = project.run()
    assert run.code == 2
    assert said in run.out
    assert not run.record["gate"]["passed"]


@pytest.mark.parametrize(
    "option", ["--eval-mode=recrod", "--eval-shard=0/2", "--eval-budget=nan", "--eval-repeat=0"]
)
def test_a_wrong_option_is_a_usage_error(project, option):
    run = project.run(option)
    assert run.code == 4
    assert f"{option.partition('=')[0]} takes" in run.out


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize("line", ["eval_redact = (", "eval_prices = m is cheap"])
def test_a_wrong_ini_list_is_named(project, line, workers):
    project.chat_suite(rows(1))
    project.ini(line)
    run = project.run("-n", workers)
    assert run.code == 4
    assert f"{line.split()[0]}: " in run.out


def test_two_cases_that_would_share_a_name_are_refused(project):
    project.test("""
        @pytest.mark.golden([{"id": "b-c", "input": 1}, {"id": "c", "input": 2}])
        @pytest.mark.parametrize("variant", ["a", "a-b"])
        def test_it(variant): pass
    """)
    run = project.run()
    assert run.code == 4
    assert "both named test_evals.py::test_it[a-b-c]" in run.out


def test_an_output_file_that_pytest_takes_for_a_test_path_is_explained(project, tmp_path_factory):
    project.chat_suite(rows(1))
    project.record()
    elsewhere = tmp_path_factory.mktemp("out") / "pr.md"
    assert project.replay("--eval-markdown", str(elsewhere)).code == 0
    run = project.record("--eval-markdown", str(elsewhere))
    assert run.code == 4
    assert "with an equals sign" in run.out


def test_a_project_that_makes_warnings_errors_can_use_everything(project):
    project.rows(rows(3, 1))
    project.test("""
        @pytest.mark.golden("rows.jsonl", baseline=True, judges=["j"])
        async def test_it(case, llm, judge):
            assert await judge.acall('<<{"verdict": "pass"}>> [[flaky=1]]', "Is fine.")
            assert exact_match((await llm.achat(case.input)).text, case.expected)
    """)
    options = ["-W", "error", "--strict-markers", "--html=report.html", "--eval-markdown=pr.md"]
    assert project.record(*options, "--snapshot-update", "--eval-concurrency=2").code == 0
    assert project.replay(*options, "-n2").code == 0
