import socket
import threading
import time

import pytest

from pytest_supportbot_evals import LLM, ModelError, use_cassette
from pytest_supportbot_evals.client.failures import Failure, Health, retry_after
from pytest_supportbot_evals.client.routes import route_for
from pytest_supportbot_evals.core.errors import FatalModelError
from tests.support.project import row, rows
from tests.support.server import COST, Response, completion, failure

AT_ONCE = {"Retry-After": "0"}
CUT_OFF = Response(b'{"choi', headers={"Content-Length": "99", "Connection": "close"})


@pytest.mark.parametrize(
    "first",
    [
        *(failure(status, headers=AT_ONCE) for status in (402, 408, 429, 500, 502, 503, 504, 529)),
        failure(400, headers=AT_ONCE, availability={"retryable": True}),
        {"error": {"code": 502, "message": "upstream"}},
        completion("par", finish="error"),
        completion(None),
        Response(b"<html>"),
        Response(status=None),
        CUT_OFF,
    ],
)
def test_a_passing_fault_is_retried(ask, server, first):
    replies = [first, "fine"]
    server.respond = lambda _: replies.pop(0)
    assert ask().text == "fine"


@pytest.mark.parametrize(
    ("reply", "stops_the_run"),
    [
        *((failure(status), False) for status in (400, 403, 413, 422)),
        *((failure(status), True) for status in (401, 402, 404)),
        (failure(400, "x/y is not a valid model ID"), True),
        (failure(429, type="insufficient_quota"), True),
        (failure(429, code="project_spend_limit_exceeded"), True),
        (failure(429, headers={"Retry-After": "3600"}), False),
        (failure(503, availability={"retryable": False}), False),
        ({"error": {"code": 400, "message": "too long"}}, False),
        (completion("", finish="length"), False),
    ],
)
def test_a_final_fault_is_not_retried(ask, server, reply, stops_the_run):
    server.respond = lambda _: reply
    with pytest.raises(ModelError) as caught:
        ask()
    assert (len(server.requests), isinstance(caught.value, FatalModelError)) == (1, stops_the_run)


@pytest.mark.parametrize(("settings", "calls"), [({"retries": 0}, 1), ({}, 4)])
def test_a_storm_of_429s_ends(ask, server, settings, calls):
    with pytest.raises(ModelError, match="429"):
        ask("[[status=429]]", settings=settings)
    assert len(server.requests) == calls


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "2"}, 2),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "Thu, 01 Jan 1970 00:02:10 GMT"}, 30),
        ({"retry-after": "Thu Jan  1 00:02:10 1970"}, 30),
        ({"retry-after": "Thu, 01 Jan 1970 00:00:01 GMT"}, 0),
        *(({"retry-after": text}, None) for text in ("soon", "", "-1", "nan")),
    ],
)
def test_retry_after_is_read_in_each_of_its_forms(monkeypatch, headers, seconds):
    monkeypatch.setattr(time, "time", lambda: 100)
    assert retry_after(headers) == seconds


def test_retried_attempts_are_kept_and_useless_replies_are_paid_for(server):
    replies = [failure(429, headers={"retry-after-ms": "20"}), completion(None, cost=None), "fine"]
    server.respond = lambda _: replies.pop(0)
    with use_cassette(None, base_url=server.url, prices=["m = 100, 200"]):
        call = LLM("m").ask({"messages": []})
    assert [attempt["error"] for attempt in call.retries] == ["429", "empty reply"]
    assert call.retries[0]["seconds"] >= 0.02
    assert call.session.run.budget.spent == pytest.approx(0.002 + COST)


def test_the_deadline_is_total_however_the_reply_is_padded(ask, server):
    def padding():
        for _ in range(600):
            time.sleep(0.05)
            yield b" "
        pytest.fail("the client was still listening")

    server.respond = lambda _: Response(padding())
    with pytest.raises(ModelError, match="--eval-timeout"):
        ask(settings={"timeout": 0.3})


def test_a_reply_past_the_limit_is_refused(ask, server):
    server.respond = lambda _: Response(b" " * 2**20 for _ in range(40))
    with pytest.raises(ModelError, match="32 MB"):
        ask()


def test_a_long_outage_ends_the_retries_and_then_the_run():
    health, route = Health(), route_for("ollama:m", None)
    errors = []
    for minute in range(6):
        assert health.worth_retrying == (minute < 3)
        errors.append(health.gave_up(Failure("timeout", ""), route, minute * 60, minute * 60 + 60))
    assert [type(error) for error in errors] == [ModelError] * 5 + [FatalModelError]
    with health.calling():
        pass
    assert health.worth_retrying


@pytest.mark.parametrize("option", ["-n0", "-n2", "--eval-concurrency=4"])
def test_a_missing_key_is_said_once_and_stops_the_run(project, server, option):
    project.chat_suite(rows(40), "min_pass_rate=0")
    run = project.live("--eval-model=openai:gpt", option, env={"OPENAI_BASE_URL": server.url})
    assert (run.code, run.out.count("OPENAI_API_KEY is not set")) == (1, 1)
    assert run.record["totals"]["cases"] < 40


def test_a_retired_model_is_said_once_and_stops_the_run(project, server):
    project.chat_suite(rows(40))
    server.respond = lambda _: failure(404, "No endpoints found")
    run = project.live()
    assert (run.code, run.out.count("No endpoints found"), len(server.requests)) == (1, 1, 1)


def test_a_dead_server_stops_the_run(project):
    project.chat_suite(rows(40))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        run = project.live(f"--eval-base-url={url}", "--eval-retries=1")
    assert (run.code, run.counts) == (1, (0, 0, 1))
    assert "39 selected rows did not run" in run.out


def test_one_rows_404_does_not_stop_the_rows_in_flight(project, server):
    project.chat_suite([row("lost", "[[status=404]]"), *rows(7)])
    together = threading.Barrier(4, timeout=30)

    def respond(request):
        together.wait()
        time.sleep(0 if "lost" in request.prompt else 0.1)
        return server.echo(request)

    server.respond = respond
    assert project.live("--eval-concurrency=4").counts == (7, 0, 1)
