"""A bot that the test serves in its own process."""

import pytest

from tests.support.project import rows

BOT = """
    import os, httpx

    def answer(question):
        body = {"model": "m", "messages": [{"role": "user", "content": question}]}
        reply = httpx.post(os.environ["SERVER"] + "/chat/completions", json=body).json()
        return os.environ.get("BUG") or reply["choices"][0]["message"]["content"]
"""
UVICORN = """
    import asyncio, threading, time, pytest, uvicorn, bot
    from starlette.applications import Starlette
    from starlette.responses import PlainTextResponse
    from starlette.routing import Route

    def ask(request): return PlainTextResponse(bot.answer(request.query_params["q"]))

    @pytest.fixture(scope="session")
    def address():
        app = Starlette(routes=[Route("/ask", ask)])
        server = uvicorn.Server(uvicorn.Config(app, port=0, loop="{loop}", log_level="error"))
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        while not server.started: time.sleep(0.01)
        yield f"http://127.0.0.1:{{server.servers[0].sockets[0].getsockname()[1]}}"
        server.should_exit = True
        thread.join()
"""
DJANGO = """
    import django, pytest, bot
    from django.conf import settings
    from django.http import HttpResponse
    from django.urls import path

    urlpatterns = [path("ask", lambda request: HttpResponse(bot.answer(request.GET["q"])))]
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], MEDIA_URL="/media/")
    django.setup()

    @pytest.fixture(scope="session")
    def address():
        from django.test.testcases import LiveServerThread
        thread = LiveServerThread("localhost", lambda handler: handler)
        thread.daemon = True
        thread.start()
        thread.is_ready.wait()
        yield f"http://localhost:{thread.port}"
        thread.terminate()
"""


@pytest.mark.parametrize(
    "fixture",
    [UVICORN.format(loop="asyncio"), UVICORN.format(loop="uvloop"), DJANGO],
    ids=["uvicorn", "uvloop", "django"],
)
def test_the_calls_behind_the_server_are_recorded_and_a_broken_bot_is_red(project, server, fixture):
    project.write("bot.py", BOT)
    project.write("conftest.py", fixture)
    project.rows([each | {"input": each["input"] + "[[sleep=0.05]]"} for each in rows(6)])
    project.test("""
        import httpx
        client = httpx.Client()

        @pytest.mark.golden("rows.jsonl")
        def test_bot(case, address):
            assert exact_match(client.get(f"{address}/ask", params={"q": case.input}).text, "yes")
    """)
    recorded = project.record("--eval-concurrency=3")
    assert (recorded.counts, len(server.requests)) == ((6, 0, 0), 6)
    assert {case["calls"] for case in recorded.cases.values()} == {1}
    assert project.replay("-k", "right-4").counts == (1, 0, 0)
    assert project.replay("--eval-concurrency=3", env={"BUG": "no"}).counts == (0, 6, 0)
