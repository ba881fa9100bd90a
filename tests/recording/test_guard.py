"""Every way out of a row is recorded, listed or refused."""

import asyncio
import select
import socket

import httpx
import pytest

from pytest_supportbot_evals import use_cassette
from tests.support import providers
from tests.support.project import rows
from tests.support.server import Server

KEY = "sk-test-0123456789abcdefghij"
APP = """
    import json, os, urllib.request

    def ask(question="hi"):
        body = {"model": "m", "messages": [{"role": "user", "content": question}]}
        url = os.environ["SERVER"] + "/chat/completions"
        with urllib.request.urlopen(url, json.dumps(body).encode()) as reply:
            return json.load(reply)["choices"][0]["message"]["content"]
"""
BY_SOCKET = """
    import asyncio, http.client, os, socket

    ADDRESS = "127.0.0.1", int(os.environ["PORT"])

    def by_hand():
        connection = http.client.HTTPConnection(*ADDRESS)
        connection.putrequest("GET", "/")
        connection.endheaders()

    def swallowed():
        try: socket.create_connection(ADDRESS)
        except BaseException: pass

    WAYS = {
        "connect": lambda: socket.create_connection(ADDRESS),
        "connect_ex": lambda: socket.socket().connect_ex(ADDRESS),
        "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"a", ADDRESS),
        "asyncio": lambda: asyncio.run(asyncio.open_connection(*ADDRESS)),
        "by-hand": by_hand,
        "swallowed": swallowed,
    }

    @pytest.mark.golden([{"id": way, "input": way} for way in WAYS])
    def test_it(case): WAYS[case.input]()
"""


@pytest.fixture
def listener(project):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        project.env["PORT"] = str(listening.getsockname()[1])
        yield listening


@pytest.mark.parametrize("mode", ["replay", "record", "rerecord"])
def test_a_client_that_cannot_be_recorded_is_refused(project, listener, mode):
    project.test(BY_SOCKET)
    run = project.run(f"--eval-mode={mode}")
    assert run.suite["error_reasons"] == {"unrecordable client": 6}
    assert f"adding 127.0.0.1:{project.env['PORT']} to eval_passthrough" in run.out
    assert select.select([listener], [], [], 0)[0] == []


@pytest.mark.parametrize("mode", ["live", "replay"])
def test_what_is_let_through_is_named_and_the_cost_is_not_called_zero(project, listener, mode):
    address = f"127.0.0.1:{project.env['PORT']}"
    project.ini(f"eval_passthrough = {address}" if mode == "replay" else "")
    project.test(BY_SOCKET)
    run = project.run(f"--eval-mode={mode}")
    assert (run.counts, run.record["uncounted"]) == ((6, 0, 0), [address])
    assert "spent $0" not in run.out
    assert "spent nothing" not in run.out


def test_a_models_address_is_never_offered_for_passthrough(project, listener):
    project.test(BY_SOCKET)
    run = project.replay(env={"OPENAI_BASE_URL": f"http://localhost:{project.env['PORT']}/v1"})
    assert run.counts == (0, 0, 6)
    assert "A model is served there" in run.out
    assert "eval_passthrough" not in run.out


@pytest.mark.parametrize("library", ["urllib3", "httpx"])
def test_a_connection_that_was_opened_before_the_row_is_recorded(project, server, library):
    project.test(f"""
        import os, {library} as library

        client = (getattr(library, "PoolManager", None) or library.Client)()
        CHAT = {{"model": "m", "messages": [{{"role": "user", "content": "hi"}}]}}

        def test_ordinary(): client.request("POST", os.environ["SERVER"] + "/warm", json=CHAT)

        @pytest.mark.golden([{{"input": "a"}}])
        def test_it(): client.request("POST", os.environ["SERVER"] + "/chat/completions", json=CHAT)
    """)
    assert project.run().suite["error_reasons"] == {"not recorded": 1}
    assert project.record().counts == project.run().counts == (1, 0, 0)
    paths = [request.path for request in server.requests]
    assert paths == ["/warm", "/warm", "/chat/completions", "/warm"]


def test_a_socket_that_was_opened_before_the_row_sends_nothing(project, listener):
    project.test("""
        import os, socket

        connection = socket.create_connection(("127.0.0.1", os.environ["PORT"]))

        @pytest.mark.golden([{"input": "a"}])
        def test_it(): connection.sendall(b"hello")
    """)
    assert project.replay().suite["error_reasons"] == {"unrecordable client": 1}
    with listener.accept()[0] as connection:
        assert connection.recv(9) == b""


@pytest.mark.parametrize("mode", ["replay", "record"])
@pytest.mark.parametrize(
    ("at_import", "in_row"),
    [
        ("", "atexit.register(app.ask)"),
        ("atexit.register(app.ask)", "pass"),
        ("", "threading.Timer(0.5, app.ask).start()"),
    ],
)
def test_a_model_call_at_exit_is_refused(project, server, at_import, in_row, mode):
    project.write("app.py", APP)
    project.test(f"""
        import atexit, threading, app
        {at_import}

        @pytest.mark.golden([{{"input": "a"}}])
        def test_it(): {in_row}
    """)
    assert "after the test had ended" in project.run(f"--eval-mode={mode}").out
    assert not server.requests


@pytest.mark.parametrize("method", ["spawn", "fork", "forkserver"])
def test_a_worker_process_is_refused_unless_its_result_is_recorded(project, server, method):
    project.write("app.py", APP)
    project.test(f"""
        import multiprocessing, app
        from concurrent.futures import ProcessPoolExecutor

        def in_a_worker():
            with ProcessPoolExecutor(1, multiprocessing.get_context("{method}")) as pool:
                return pool.submit(app.ask).result()

        @pytest.mark.golden([{{"id": "bare", "input": "a"}}])
        def test_bare(): in_a_worker()

        @pytest.mark.golden([{{"id": "wrapped", "input": "a"}}])
        def test_wrapped(): assert recorded(in_a_worker)() == "ok"
    """)
    recorded = project.record()
    assert (len(server.requests), recorded.record["uncounted"]) == (1, ["a worker process"])
    for run in (recorded, project.replay()):
        assert run.counts == (1, 0, 1)
        assert "made in a worker process" in run.cases["bare"]["detail"]


def test_a_program_started_in_replay_gets_no_real_key(project):
    project.test("""
        import asyncio, os, subprocess
        from pathlib import Path

        COMMAND = 'echo "$OPENAI_API_KEY $SAME_KEY $GROQ_API_KEY" >> seen'

        async def from_asyncio():
            await (await asyncio.create_subprocess_shell(COMMAND)).wait()

        @pytest.mark.golden([{"input": "a"}])
        def test_it():
            subprocess.run(COMMAND, shell=True)
            subprocess.run(COMMAND, shell=True, env=dict(os.environ))
            os.system(COMMAND)
            os.waitpid(os.posix_spawnp("sh", ["sh", "-c", COMMAND], os.environ), 0)
            asyncio.run(from_asyncio())

        def test_ordinary(): os.system(COMMAND)
    """)
    run = project.replay(env=dict.fromkeys(["OPENAI_API_KEY", "SAME_KEY", "GROQ_API_KEY"], KEY))
    seen = (project.path / "seen").read_text().splitlines()
    assert [line.count(KEY) for line in seen] == [0, 0, 0, 0, 0, 3]
    assert "spent is unknown" in run.out


def test_overlapping_tasks_each_replay_their_own_cassette(tmp_path, server):
    async def ask(name, mode, both_are_in):
        with use_cassette(tmp_path / f"{name}.json", mode=mode):
            await both_are_in.wait()
            await asyncio.sleep(0.02 * (name == "late"))  # until the other has left its block
            async with httpx.AsyncClient() as client:
                return (await client.get(f"{server.origin}/{name}")).json()["at"]

    async def both(mode):
        both_are_in = asyncio.Barrier(2)
        return await asyncio.gather(*(ask(name, mode, both_are_in) for name in ("early", "late")))

    server.respond = lambda request: {"at": request.path}
    assert asyncio.run(both("record")) == asyncio.run(both("replay")) == ["/early", "/late"]
    assert len(server.requests) == 2


def test_a_mode_of_another_recorder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="one of replay"), use_cassette(tmp_path, mode="none"):
        pass


class TestAtImport:
    CALLS = """
        import json, os, urllib.request, httpx

        SERVER, USER = os.environ["SERVER"], [{"role": "user", "content": "hi"}]
        REPLIES = [
            httpx.post(SERVER + path, json={"model": "m", **body}).json()
            for path, body in {
                "/v1/embeddings": {"input": "a"},
                "/v1/completions": {"prompt": "a"},
                "/api/embed": {"input": "a"},
                "/v2/embed": {"texts": ["a"]},
            }.items()
        ]
        chat = json.dumps({"model": "m", "messages": USER}).encode()
        REPLIES.append(json.load(urllib.request.urlopen(SERVER + "/v1/chat/completions", chat)))
    """
    SUITE = """
        import app

        def evals(): return getattr(pytest.mark, "gol" + "den")([{"input": "a"}])

        @evals()
        def test_it(): assert len(app.REPLIES) == 5
    """

    @pytest.mark.parametrize("importer", ["conftest.py", "test_a_unit.py", "nobody.py"])
    def test_model_calls_are_replayed_whichever_file_makes_them(self, project, server, importer):
        server.respond = providers.any_provider
        project.write("app.py", self.CALLS)
        project.write(importer, "import app")
        project.test(self.SUITE)
        assert "has not been recorded" in project.replay().out
        assert (project.record().code, len(server.requests)) == (0, 5)
        project.write("pytest.ini", "[pytest]")  # its cassettes alone say that it has evals
        project.options = []
        assert project.replay().code == project.replay("test_evals.py").code == 0

    def test_one_that_is_not_recorded_says_so(self, project):
        project.write("app.py", APP)
        project.write("conftest.py", "import app; app.ask()")
        project.chat_suite(rows(1))
        run = project.replay()
        assert run.code == pytest.ExitCode.USAGE_ERROR
        assert "--eval-mode=record" in run.out


@pytest.mark.parametrize("concurrency", [1, 3])
def test_ordinary_tests_beside_evals_run_as_they_would_alone(project, server, concurrency):
    project.write("app.py", APP)
    project.rows(rows(4))
    project.test("""
        import os, socket, threading, urllib.request, app
        from concurrent.futures import ThreadPoolExecutor

        urllib.request.urlopen(os.environ["OTHER"]).close()
        pool = ThreadPoolExecutor(1)

        def ordinary():
            assert "OPENAI_API_KEY" not in os.environ
            assert app.ask("live") == pool.submit(app.ask, "live").result() == "ok"
            socket.create_connection(("127.0.0.1", os.environ["OTHER"].split(":")[2])).close()

        def test_before(): ordinary()

        @pytest.mark.golden("rows.jsonl")
        def test_it(case): assert pool.submit(app.ask, case.input).result() == "yes"

        def test_after(): ordinary()

        @pytest.mark.skipif(not os.environ.get("OPENAI_API_KEY"), reason="no key")
        def test_needs_a_key(): assert False

        needs_a_key = pytest.mark.skipif("OPENAI_API_KEY" not in os.environ, reason="no key")

        @needs_a_key
        def test_needs_one_too(): assert False
    """)
    with Server() as other:
        other.respond, project.env["OTHER"] = lambda request: {}, other.origin
        for mode in ("record", "replay"):
            server.requests.clear()
            run = project.run(f"--eval-mode={mode}", f"--eval-concurrency={concurrency}")
            assert run.code == 0
            assert "6 passed, 2 skipped" in run.last_line
    assert [request.prompt for request in server.requests] == ["live"] * 4
    assert len(other.requests) == 2
    assert b"live" not in b"".join(project.files().values())


def test_a_library_that_one_row_is_importing_is_whole_for_the_others(project):
    """As when the judge imports httpx while an SDK looks for it in `sys.modules`."""
    project.write("slow.py", "import time, sync\nsync.begun.set()\ntime.sleep(0.3)\nREADY = True")
    project.write("sync.py", "import threading\nbegun = threading.Event()")
    project.test("""
        import sys, sync

        @pytest.mark.golden([{"input": "imports"}, {"input": "looks"}])
        def test_it(case):
            if case.input == "imports":
                import slow
            assert sync.begun.wait(20)
            assert sys.modules["slow"].READY
    """)
    assert project.live("--eval-concurrency=2").counts == (2, 0, 0)


def test_an_agent_on_the_openai_sdk_and_a_judge_run_side_by_side(project, server):
    verdict = '{"reason": "fine", "verdict": "pass"}'
    server.respond = lambda request: verdict if request.json["model"] == "j" else "ok"
    project.rows(rows(12))
    project.test("""
        import os, openai

        client = openai.OpenAI(base_url=os.environ["SERVER"], api_key="k")

        @pytest.mark.golden("rows.jsonl", judges=["j"])
        def test_agent(case, judge):
            messages = [{"role": "user", "content": case.input}]
            for _ in range(1 + 2 * int(case.id[-1]) % 8):
                client.chat.completions.create(model="m", messages=messages)
            assert judge("ok", "It is polite.")
    """)
    assert project.live("--eval-concurrency=4").counts == (12, 0, 0)
