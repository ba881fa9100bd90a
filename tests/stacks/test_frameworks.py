import os
import subprocess
import sys

import pytest

from tests.stacks.harness import APPS, KEY, KEYS, TOKEN
from tests.support.project import rows

OLD_URLLIB3 = APPS.parents[2] / ".venv-stacks" / "urllib3-1.26"


def records_and_replays(stack, app, **secrets):
    """Concurrently with keys, then with none, then its last row alone."""
    project, ids = stack.project, stack.use(app, rows_each=2)
    recorded = project.record("--eval-concurrency=4", env=KEYS | secrets)
    assert (recorded.code, recorded.counts) == (0, (len(ids), 0, 0))
    assert recorded.record["spent"] > 0
    assert not recorded.record["uncounted"]
    replayed = project.replay("--eval-concurrency=4")
    assert (replayed.code, replayed.counts) == (0, (len(ids), 0, 0))
    for name, case in replayed.cases.items():
        assert case["input_tokens"] >= 12
        assert case["output_tokens"] >= 7
        assert case["cost"] == recorded.cases[name]["cost"] > 0
    assert project.replay("-k", ids[-1], env=KEYS | secrets).counts == (1, 0, 0)
    stored = b"".join(project.files().values())
    assert KEY.encode() not in stored
    return stored


@pytest.mark.parametrize("app", ["on_litellm", "on_boto3", "on_pydantic_ai", "on_llama_index"])
def test_a_stack_is_recorded_priced_and_replayed(stack, app):
    records_and_replays(stack, app)


def test_provider_sdks_and_a_google_service_account(stack):
    stored = records_and_replays(stack, "on_sdks", **stack.service_account())
    assertion = stack.heard("/token")[0].body.partition(b"assertion=")[2][:60]
    assert assertion.startswith(b"ey")
    assert assertion not in stored
    assert TOKEN.encode() not in stored


def test_the_agents_sdk_uploads_its_traces_only_when_it_calls_the_model(stack):
    assert b"ingest" not in records_and_replays(stack, "on_openai_agents")
    assert stack.heard("/ingest")


def test_sync_rows_that_each_run_a_loop_share_one_async_client(stack):
    stack.copy("on_openai_agents")
    stack.project.rows(rows(16))
    stack.project.test("""
        from on_openai_agents import Runner, agent

        @pytest.mark.golden("rows.jsonl")
        def test_it(case): assert Runner.run_sync(agent, case.input).final_output == "Hi there"
    """)
    assert stack.project.record("--eval-concurrency=4", env=KEYS).counts == (16, 0, 0)
    assert len(stack.heard("/responses")) == 32
    assert stack.project.replay("--eval-concurrency=4").counts == (16, 0, 0)


def test_langgraph_with_its_tracing_on(stack):
    tracing = {"TRACING": "true", "API_KEY": KEY, "ENDPOINT": stack.server.origin}
    stack.project.env |= {f"LANGSMITH_{name}": value for name, value in tracing.items()}
    assert b"/runs" not in records_and_replays(stack, "on_langgraph")
    assert stack.heard("/multipart") or stack.heard("/batch")


def test_dspy_with_its_cache_and_its_table_of_models(stack):
    table = f"{stack.server.origin}/model_prices_and_context_window.json"
    stack.project.env["LITELLM_MODEL_COST_MAP_URL"] = table
    del stack.project.env["LITELLM_LOCAL_MODEL_COST_MAP"]
    assert b"model_prices" not in records_and_replays(stack, "on_dspy")
    before = stack.project.files()
    again = stack.project.run("--eval-mode=rerecord", "-k", "way_sync", env=KEYS)
    assert again.suite["error_reasons"] == {"application cache": 2}
    assert stack.project.files() == before


@pytest.mark.parametrize("app", ["on_requests", "on_boto3"])
def test_urllib3_1_26(stack, app):
    stack.project.env["PYTHONPATH"] = str(OLD_URLLIB3)
    check = [sys.executable, "-c", "import urllib3; print(urllib3.__version__)"]
    version = subprocess.check_output(check, env=os.environ | stack.project.env, text=True)
    assert version.startswith("1.26"), "run `make test-stacks`, which installs it"
    records_and_replays(stack, app)


@pytest.mark.parametrize(
    ("app", "way"),
    [("on_litellm", "way_async-"), ("on_dspy", "way_sync"), ("on_boto3", "converse-")],
)
def test_the_budget_stops_the_calls(stack, app, way):
    stack.use(app, rows_each=5)
    run = stack.project.record("--eval-budget=0.0001", "-k", way, env=KEYS)
    assert (run.code, run.counts) == (1, (2, 0, 3))
    assert len(stack.server.requests) == 2
    assert run.record["spent"] == pytest.approx(2 * (12 * 3 + 7 * 6) / 1e6)
