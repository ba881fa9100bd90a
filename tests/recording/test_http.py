import gzip
import threading
import urllib.request

import httpx
import httpx2
import pytest
import requests
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_supportbot_evals import Blocked, tool_calls, use_cassette
from tests.support.server import Response, Server, chat_stream, events, failure

CLIENTS = pytest.mark.parametrize("client", [httpx, httpx2, requests])
CHAT = {"model": "m", "messages": [{"role": "user", "content": "hi"}], "stream": True}


@pytest.fixture
def twice(tmp_path, server):
    """Run a function in record mode, then in replay with no request allowed."""

    def run(function, **options):
        with use_cassette(tmp_path / "row.json", mode="rerecord", **options):
            live = function()
        heard = len(server.requests)
        with use_cassette(tmp_path / "row.json", **options) as session:
            replayed = function()
        assert (len(server.requests), session.fault()) == (heard, None)
        return live, replayed

    return run


@CLIENTS
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    body=st.binary() | st.text().map(str.encode) | st.just(b'{ "a" :1.50 }'),
    kind=st.sampled_from(["application/json", "text/event-stream", "image/png"]),
    status=st.sampled_from([200, 403, 404]),
    compressed=st.booleans(),
)
def test_record_then_replay_is_equal(twice, server, client, body, kind, status, compressed):
    headers = {"Content-Type": kind} | ({"Content-Encoding": "gzip"} if compressed else {})
    server.respond = lambda _: Response(
        gzip.compress(body) if compressed else body, status, headers
    )

    def fetch():
        response = client.post(server.origin + "/tool", params={"q": "é"}, files={"f": body})
        return response.status_code, response.headers["content-type"], response.content

    assert twice(fetch) == ((status, kind, body),) * 2


@CLIENTS
def test_a_request_matches_on_its_content_and_not_on_its_spelling(tmp_path, server, client):
    server.respond = lambda request: {}
    with use_cassette(tmp_path / "row.json", mode="record"):
        httpx.post(server.origin + "/a?x=1&y=2", content='{"a": 1,  "b": 2}')
    with use_cassette(tmp_path / "row.json"):
        for url, body in [("/b?x=1&y=2", 2), ("/a?x=1&y=3", 2), ("/a?x=1&y=2", 3)]:
            with pytest.raises(Blocked, match="differs from its recording"):
                client.post(server.origin + url, json={"b": body, "a": 1})
        elsewhere = f"http://localhost:{server.server_port}"
        assert client.post(elsewhere + "/a?y=2&x=1", json={"b": 2, "a": 1}).json() == {}
    assert len(server.requests) == 1


@CLIENTS
def test_a_stream_closed_early_does_not_hang_and_replays_what_was_read(twice, server, client):
    release = threading.Event()

    def endless():
        yield b"data: first\n\n" * 50
        release.wait(60)

    server.respond = lambda _: Response(endless(), headers={"Content-Type": "text/event-stream"})

    def first_line():
        if client is requests:
            with requests.post(server.origin, stream=True) as response:
                return next(response.iter_lines()).decode()
        with client.stream("POST", server.origin) as response:
            return next(response.iter_lines())

    assert twice(first_line) == ("data: first",) * 2
    release.set()


def test_redirects_replay(twice, server):
    moved = Response(b"", 302, {"Location": "/new"})
    server.respond = lambda request: moved if request.path == "/old" else {"at": request.path}
    assert twice(lambda: requests.get(server.origin + "/old").json()) == ({"at": "/new"},) * 2


@pytest.mark.parametrize(
    "reply",
    [
        lambda: failure(404),
        lambda: failure(302),
        lambda: {"error": {"code": 502}},
        lambda: Response(b"<html>"),
        lambda: chat_stream("half", finish=None),
    ],
)
def test_a_failed_model_call_is_a_fault_and_is_not_kept(tmp_path, server, reply):
    server.respond = lambda request: reply()
    with use_cassette(tmp_path / "row.json", mode="record") as session:
        httpx.post(server.url + "/chat/completions", json=CHAT)
    assert session.fault().reason.startswith("provider")
    assert not list(tmp_path.iterdir())


def test_a_reply_past_the_limit_is_refused(server):
    server.respond = lambda request: Response(b"x" * 2**20 for _ in range(40))
    with use_cassette(None), pytest.raises(Blocked, match="32 MB"):
        httpx.get(server.origin)


def test_only_the_service_that_is_not_declared_live_is_recorded(tmp_path, server, twice):
    server.respond = lambda request: {"from": "recorded"}
    with Server() as database:
        database.respond = lambda request: {"from": "database"}

        def ask_both():
            urllib.request.urlopen(database.origin).close()
            return [httpx.get(service.origin).json()["from"] for service in (server, database)]

        twice(ask_both, passthrough=[f"localhost:{database.server_port}"])
    assert len(database.requests) == 4
    assert "database" not in (tmp_path / "row.json").read_text()


def test_the_hooks_leave_nothing_behind(project):
    project.write(
        "test_block.py",
        """
        import socket, threading, httpx
        from pytest_supportbot_evals import use_cassette

        def patched():
            return httpx.HTTPTransport.handle_request, socket.socket.send, threading.Thread.start

        def test_block():
            before = patched()
            with use_cassette(None):
                assert not set(patched()) & set(before)
            assert patched() == before
    """,
    )
    assert project.run().code == 0


def test_a_stream_with_fields_of_odd_types_is_still_recorded(twice, server):
    call = {"index": 0, "function": {"name": 7}}
    chunk = {
        "model": {},
        "choices": [{"index": [], "delta": {"content": "a", "tool_calls": [call]}}],
    }
    server.respond = lambda request: events(chunk)

    def called():
        httpx.post(server.url + "/chat/completions", json=CHAT)
        return tool_calls()

    assert twice(called) == ([{"name": "7", "arguments": {}}],) * 2


def test_a_model_call_in_an_unknown_format_has_an_unknown_cost(server):
    server.respond = lambda request: Response(b'{"done": false}\n{"done": true}\n')
    with use_cassette(None) as session:
        httpx.post(server.origin + "/api/chat", json=CHAT)
    assert (session.fault(), session.run.budget.unpriced_calls) == (None, 1)


def test_another_host_does_not_match_and_the_message_says_why(tmp_path, server):
    path, server.respond = tmp_path / "row.json", lambda request: {}
    with use_cassette(path, mode="record"):
        httpx.get(server.origin)
    path.write_text(path.read_text().replace('"path"', '"host": "shop.example", "path"'))
    with use_cassette(path), pytest.raises(Blocked, match="recorded from another server"):
        httpx.get(server.origin)
