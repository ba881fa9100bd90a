"""Clients whose connections Python's own sockets never see."""

import select
import socket

import pytest

from tests.stacks.harness import KEYS

SUITE = """
    import asyncio, os, curl_cffi, grpc, psycopg, psycopg2, pycurl, uvloop

    PORT = int(os.environ["PORT"])
    DATABASE = f"host=127.0.0.1 port={PORT} connect_timeout=2"
    channel = grpc.insecure_channel(f"127.0.0.1:{PORT}")

    async def grpc_aio():
        async with grpc.aio.insecure_channel(f"dns:///127.0.0.1:{PORT}") as channel:
            await channel.unary_unary("/Model/Ask")(b"", timeout=2)

    def litellm_native():
        import litellm
        asyncio.run(litellm.anthropic.messages.acreate(
            model="anthropic/claude-haiku-4-5", max_tokens=9, timeout=2,
            api_base=f"http://127.0.0.1:{PORT}", messages=[{"role": "user", "content": "hi"}],
        ))

    def through_pycurl():
        curl = pycurl.Curl()
        curl.setopt(curl.URL, f"http://127.0.0.1:{PORT}")
        curl.setopt(curl.TIMEOUT, 2)
        curl.perform()

    WAYS = {
        "pycurl": through_pycurl,
        "curl-cffi": lambda: curl_cffi.get(f"http://127.0.0.1:{PORT}", timeout=2),
        "grpc": lambda: channel.unary_unary("/Model/Ask")(b"", timeout=2),
        "grpc-aio": lambda: asyncio.run(grpc_aio()),
        "psycopg": lambda: psycopg.connect(DATABASE),
        "psycopg-async": lambda: asyncio.run(psycopg.AsyncConnection.connect(DATABASE)),
        "psycopg2": lambda: psycopg2.connect(DATABASE),
        "uvloop": lambda: uvloop.run(asyncio.open_connection("127.0.0.1", PORT)),
        "litellm": litellm_native,
    }

    @pytest.mark.golden([{"id": way, "input": way} for way in WAYS])
    def test_it(case): WAYS[case.input]()
"""


@pytest.mark.parametrize("plugins", [[], ["-p", "no:recording"]])
def test_they_are_refused_before_they_connect(stack, plugins):
    stack.project.test(SUITE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        run = stack.project.record(*plugins, env=KEYS | {"PORT": str(listener.getsockname()[1])})
        assert run.suite["error_reasons"] == {"unrecordable client": 9}
        assert select.select([listener], [], [], 0)[0] == []


def test_grpc_still_works_for_ordinary_tests_and_for_a_listed_service(stack):
    stack.project.ini("eval_passthrough = localhost")
    stack.project.test("""
        import grpc
        from concurrent.futures import ThreadPoolExecutor

        server = grpc.server(ThreadPoolExecutor(1))
        echo = grpc.unary_unary_rpc_method_handler(lambda request, context: request)
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("S", {"Echo": echo})])
        channel = grpc.insecure_channel(f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}")
        server.start()

        @pytest.mark.golden([{"input": "a"}])
        def test_row(): assert channel.unary_unary("/S/Echo").future(b"a").result() == b"a"

        def test_ordinary(): assert channel.unary_unary("/S/Echo")(b"b") == b"b"
    """)
    assert stack.project.replay().code == 0
