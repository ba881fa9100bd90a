"""When a recording cannot serve, the message has the cause and what mends it."""

import re

import httpx
import pytest

from pytest_supportbot_evals import Blocked, use_cassette
from pytest_supportbot_evals.recording.advice import serves_a_model
from tests.support.project import row, rows
from tests.support.server import Server

BY_A_TOOL = """
    import os, httpx

    @pytest.mark.golden("rows.jsonl"{marker})
    def test_bot(case, llm):
        assert httpx.post(os.environ["SERVICE"] + "/ask", json={{"q": case.input}}).is_success
        if "model" in case.id:
            llm.chat(case.input)
"""
WITH_A_CACHE = """
    from pathlib import Path

    @pytest.mark.golden("rows.jsonl", judges=["j"])
    def test_cached(case, llm, judge):
        if not (cached := Path("answer")).exists():
            cached.write_text(llm.chat(case.input).text)
        assert judge(cached.read_text(), "It is polite.")
"""


@pytest.fixture
def service(project):
    with Server() as running:
        running.respond, project.env["SERVICE"] = lambda request: {}, running.origin
        yield running


def ask(server, prompt):
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
    return httpx.post(f"{server.url}/chat/completions", json=body)


def refusal(path, call):
    with use_cassette(path), pytest.raises(Blocked) as refused:
        call()
    return str(refused.value)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Today is 2027-01-04.", "Today is 2027-02-11."),
        ("At 2027-01-04T09:30:00.25+00:00", "At 2027-01-04T23:01:59.5+00:00"),
        ("It is Monday, January 4, 2027, 9:30 AM", "It is Friday, February 12, 2027, 11:05 PM"),
        ("On 4 Jan 2027 or 04/01/2027", "On 12 Feb 2027 or 12/02/2027"),
        (
            f"Chat {'0' * 32} on 2027-01-04",
            "Chat 1b4e28ba-2fa1-11d2-883f-0016d3cca427 on 2027-01-05",
        ),
    ],
)
def test_a_date_or_a_uuid_gets_the_line_that_ignores_it(tmp_path, server, then, now):
    with use_cassette(path := tmp_path / "row.json", mode="record"):
        ask(server, then)
    (pattern,) = re.findall("eval_ignore = (.*)", refusal(path, lambda: ask(server, now)))
    with use_cassette(path, ignore=[pattern]):
        assert ask(server, now).is_success
    assert "eval_ignore" not in refusal(path, lambda: ask(server, f"{now} Be brief."))
    assert len(server.requests) == 1


def test_the_advised_line_works_in_an_ini_file(project):
    project.rows(rows(1))
    project.test("""
        import datetime, uuid

        @pytest.mark.golden("rows.jsonl")
        def test_it(llm): llm.chat(f"{datetime.datetime.now()}: chat {uuid.uuid4()}")
    """)
    project.record()
    project.ini(re.search("eval_ignore = .*", project.replay().record["cases"][0]["detail"])[0])
    assert project.replay().counts == (1, 0, 0)


def test_a_service_on_the_models_server_is_not_offered_for_passthrough(tmp_path, server, service):
    with use_cassette(path := tmp_path / "row.json", mode="record"):
        ask(server, "hi")

    def after_the_model(url):
        return refusal(path, lambda: (ask(server, "hi"), httpx.get(url)))

    assert f"eval_passthrough = {service.address}" in after_the_model(service.origin)
    assert "eval_passthrough" not in after_the_model(f"{server.url}/models")
    assert "eval_passthrough" not in refusal(path, lambda: ask(service, "changed"))


@pytest.mark.parametrize(
    ("host", "is_model"),
    [
        ("api.openai.com", True),
        ("acme.openai.azure.com", True),
        ("bedrock-runtime.eu-west-1.amazonaws.com", True),
        ("us-east5-aiplatform.googleapis.com", True),
        ("openaipublic.blob.core.windows.net", False),
        ("s3.eu-west-1.amazonaws.com", False),
    ],
)
def test_a_providers_host_is_known_by_its_name(host, is_model):
    with use_cassette(None) as session:
        assert serves_a_model(session, host, 443) is is_model


class TestApplicationCache:
    @pytest.fixture(autouse=True)
    def suite(self, project, server):
        server.respond = lambda request: '{"reason": "fine", "verdict": "pass"}'
        project.rows([row("first"), row("second")])
        project.test(WITH_A_CACHE)
        assert project.record("--eval-concurrency=1").counts == (2, 0, 0)

    def test_it_is_named_when_a_row_makes_a_call_that_it_did_not_make_before(self, project):
        (project.path / "answer").unlink()
        assert "application cache" in project.replay("-k", "second").cases["second"]["detail"]

    def test_a_warm_one_costs_no_recording_and_cannot_be_recorded_anew(self, project):
        before = project.files()
        assert project.record().counts == (2, 0, 0)
        again = project.run("--eval-mode=rerecord", "-k", "first")
        assert again.suite["error_reasons"] == {"application cache": 1}
        assert project.files() == before

    def test_it_is_named_when_a_whole_suite_has_nothing_to_record(self, project):
        run = project.record("--eval-cassettes=elsewhere")
        assert "application cache" in run.record["notes"][0]


class TestRecordingOfTheBotItself:
    @pytest.mark.parametrize("workers", ["0", "2"])
    def test_it_is_an_error_with_two_ways_out(self, project, service, workers):
        project.rows(rows(2))
        project.test(BY_A_TOOL.format(marker=""))
        for run in (project.record("-n", workers), project.replay("-k", "right-1")):
            (problem,) = run.record["gate"]["problems"]
            assert run.code == 1
            assert "live=True" in problem["message"]
            assert problem["message"].endswith(f"eval_frozen = {service.address}")
        assert project.live().code == 0
        project.ini(f"eval_frozen = {service.address}")
        assert project.replay().code == 0

    def test_a_live_suite_has_no_recording(self, project, service):
        project.rows(rows(1))
        project.test(BY_A_TOOL.format(marker=", live=True"))
        assert (project.record().code, project.files()) == (0, {})

    def test_a_row_that_needs_no_model_may_run_alone(self, project, service):
        project.rows([row("shortcut"), row("by-model")])
        project.test(BY_A_TOOL.format(marker=""))
        assert project.record().code == project.replay("-k", "shortcut").code == 0
