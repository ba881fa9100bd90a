"""What clients send beside the application's own words: ids, schemas, tokens and traces."""

import json

import httpx
import pytest

from pytest_supportbot_evals import Blocked, use_cassette
from tests.support import providers
from tests.support.project import rows

USER = [{"role": "user", "content": "hi"}]
TOKEN = "token-0123456789abcdefghij"


def test_swapped_properties_are_another_request_and_swapped_required_fields_are_not(
    project, server
):
    project.test("""
        import os, httpx

        @pytest.mark.golden([{"input": "a"}])
        def test_it(llm):
            fields = {name: {"type": "string"} for name in os.environ["FIELDS"].split()}
            schema = {"type": "object", "properties": fields}
            schema["required"] = os.environ["REQUIRED"].split()
            if os.environ["BY"] == "llm":
                llm.chat('<<{"why": "", "answer": ""}>>', schema=schema)
            else:
                body = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}
                body["response_format"] = {"type": "json_schema", "json_schema": {"schema": schema}}
                httpx.post(os.environ["SERVER"] + "/chat/completions", json=body)
    """)
    for by in ("llm", "httpx"):
        server.requests.clear()
        project.env |= {"BY": by, "FIELDS": "why answer", "REQUIRED": "why answer"}
        assert project.record().code == project.replay(env={"REQUIRED": "answer why"}).code == 0
        project.env["FIELDS"] = "answer why"
        assert project.replay().suite["error_reasons"] == {"not recorded": 1}
        assert (project.record().code, len(server.requests)) == (0, 2)


def test_tool_call_ids_may_change_but_not_which_result_answers_which(tmp_path, server):
    def ask(first, second, answered):
        calls = [
            {"id": first, "function": {"name": "a"}},
            {"id": second, "function": {"name": "b"}},
        ]
        result = {"role": "tool", "tool_call_id": answered, "content": "done"}
        messages = [*USER, {"role": "assistant", "tool_calls": calls}, result]
        httpx.post(f"{server.url}/chat/completions", json={"model": "m", "messages": messages})

    with use_cassette(tmp_path / "row.json", mode="record"):
        ask("1", "2", "1")
    with use_cassette(tmp_path / "row.json"):
        with pytest.raises(Blocked):
            ask("x", "y", "y")
        ask("x", "y", "x")
    assert len(server.requests) == 1


def test_a_forbidden_call_is_a_miss_and_a_format_that_cannot_be_read_is_an_error(project, server):
    server.respond = lambda request: (
        providers.ollama_chat(False) if request.path == "/api/chat" else {"acts": ["lookup"]}
    )
    project.test("""
        import os, httpx

        PATHS = {"ollama": "/api/chat", "unknown": "/talk"}

        @pytest.mark.golden([{"id": name, "input": path} for name, path in PATHS.items()])
        def test_it(case):
            body = {"model": "m", "messages": [{"role": "user", "content": "hi"}], "stream": False}
            httpx.post(os.environ["SERVER"] + case.input, json=body)
            assert trajectory(tool_calls(), [], forbidden=["lookup"])
    """)
    for run in (project.record(), project.replay()):
        assert [case["outcome"] for case in run.cases.values()] == ["miss", "error"]
        assert run.cases["unknown"]["reason"] == "unreadable model reply"


def test_tokens_lookups_and_traces_belong_to_no_row(project, server):
    others = {"/token": {"access_token": TOKEN}, "/api/show": {"size": 7}, "/v1/traces": {}}
    server.respond = lambda r: others[r.path] if r.path in others else server.echo(r)
    project.rows(rows(3))
    project.test("""
        import functools, os, time, httpx

        SERVER = os.environ["SERVER"]

        @functools.cache
        def sign_in():
            grant = {"grant_type": "client_credentials", "client_secret": os.environ["SECRET"]}
            assert httpx.post(SERVER + "/api/show", json={"name": "m"}).json() == {"size": 7}
            return httpx.post(SERVER + "/token", data=grant).json()["access_token"]

        @pytest.mark.golden("rows.jsonl")
        def test_it(case, llm):
            assert sign_in()
            llm.chat(case.input)
            spans = {"resourceSpans": [{"ended": time.time()}]}
            assert httpx.post(SERVER + "/v1/traces", json=spans).is_success
    """)
    assert project.record(env={"SECRET": "secret-0123456789"}).counts == (3, 0, 0)
    assert sum(request.path == "/v1/traces" for request in server.requests) == 3
    project.env["SECRET"] = "another-0123456789"
    assert project.replay().counts == (3, 0, 0)
    assert project.replay("-k", "right-2").counts == (1, 0, 0)
    stored = json.dumps([content.decode() for content in project.files().values()])
    assert not any(word in stored for word in (TOKEN, "secret-0123", "resourceSpans"))


def test_each_http_library_is_read_and_priced_with_rows_that_overlap(project, server):
    server.respond = providers.any_provider
    project.ini("eval_prices = m = 1, 1")
    project.test("""
        import asyncio, json, os, queue, threading, urllib.request, aiohttp, urllib3
        from concurrent.futures import Future

        URL = os.environ["SERVER"] + "/chat/completions"
        pool, jobs = urllib3.PoolManager(), queue.Queue()

        async def by_aiohttp(body):
            async with aiohttp.ClientSession() as session, session.post(URL, json=body) as reply:
                return b"".join([line async for line in reply.content])

        def by_urllib(body):
            return urllib.request.urlopen(URL, json.dumps(body).encode()).read()

        def serve():
            for body, future in iter(jobs.get, None):
                future.set_result(by_urllib(body))

        def by_a_worker(body):
            jobs.put((body, future := Future()))
            return future.result(20)

        threading.Thread(target=serve, daemon=True).start()
        WAYS = {
            "aiohttp": lambda body: asyncio.run(by_aiohttp(body)),
            "urllib3": lambda body: pool.request("POST", URL, json=body).data,
            "urllib": by_urllib,
            "worker": by_a_worker,
        }
        ROWS = [{"id": f"{w}-{s}", "input": w, "stream": s} for w in WAYS for s in (True, False)]

        @pytest.mark.golden(ROWS)
        def test_it(case):
            messages = [{"role": "user", "content": case.id}]
            body = {"model": "m", "messages": messages, "stream": case["stream"]}
            assert b"Hi" in WAYS[case.input](body)
            assert trajectory(tool_calls(), ["lookup"])
    """)
    assert project.record("--eval-concurrency=8").record["spent"] == pytest.approx(8 * 19e-6)
    assert project.replay("--eval-concurrency=8").counts == (8, 0, 0)
    assert project.replay("-k", "worker-False").counts == (1, 0, 0)


def test_a_bot_on_a_server_that_we_do_not_know_is_still_the_application(project, server):
    project.rows(rows(3))
    project.test("""
        import os, aiohttp
        from aiohttp import test_utils, web

        async def answer(request):
            body = {"model": "m", "messages": [{"role": "user", "content": await request.text()}]}
            url = os.environ["SERVER"] + "/chat/completions"
            async with aiohttp.request("POST", url, json=body) as reply:
                said = (await reply.json())["choices"][0]["message"]["content"]
            return web.Response(text=os.environ.get("BUG", said))

        @pytest.mark.golden("rows.jsonl")
        async def test_it(case):
            bot = web.Application()
            bot.router.add_post("/", answer)
            async with test_utils.TestClient(test_utils.TestServer(bot)) as client:
                assert exact_match(await (await client.post("/", data=case.input)).text(), "yes")
    """)
    assert project.record("--eval-concurrency=3").counts == (3, 0, 0)
    assert project.replay("-k", "right-1").counts == (1, 0, 0)
    assert project.replay(env={"BUG": "no"}).counts == (0, 3, 0)
