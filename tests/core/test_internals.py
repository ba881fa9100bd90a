"""Each of these fails if the private interface that it stands on has moved."""

import asyncio
import re
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import aiohttp
import urllib3

import pytest_supportbot_evals
from pytest_supportbot_evals.core import internals

PRIVATE = re.compile(r"(?<!\bself)(?<!\bcls)\.(_[a-z]\w*)|^\s*(?:from|import) (_[a-z]\w*)", re.M)
DOCUMENTED = {"_replace", "_asdict", "_make", "_fields", "_getframe"}


def test_no_other_file_uses_a_private_name_of_another_package():
    files = Path(pytest_supportbot_evals.__file__).parent.rglob("*.py")
    source = "\n".join(f.read_text(encoding="utf-8") for f in files if f.name != "internals.py")
    used = {attribute or module for attribute, module in PRIVATE.findall(source)}
    ours = {*re.findall(r"(?:def |self\.)(_\w+)(?:\(|:| =)", source)}
    assert used - ours - DOCUMENTED == set()


def test_before_exit_comes_before_a_later_exit_handler():
    program = (
        f"import atexit, {internals.__name__} as internals\n"
        "internals.before_exit(lambda: print('ours'))\n"
        "atexit.register(print, 'theirs')"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"ours", b"theirs"]


def test_the_address_behind_a_proxy():
    connection = HTTPConnection("127.0.0.1", 1)
    assert internals.tunnelled_address(connection) == ("127.0.0.1", 1)
    connection.set_tunnel("localhost", 2)
    assert internals.tunnelled_address(connection) == ("localhost", 2)


def test_the_response_under_urllib3(server):
    server.respond = lambda request: {}
    with urllib3.request("GET", server.origin, preload_content=False) as response:
        assert internals.response_under_urllib3(response).read1(9) == b"{}"


def test_aiohttp_takes_a_response_that_came_through_no_connection(server):
    class Body(internals.aiohttp_pulling_reader(aiohttp)):
        async def pull(self):
            self.feed_data(b"[7]")
            self.feed_eof()

    async def answer(request, send):
        response = internals.aiohttp_response(request, 201, {"Content-Type": "application/json"})
        response.content = Body(asyncio.get_running_loop())
        return response

    async def fetch():
        async with aiohttp.ClientSession(middlewares=(answer,)) as session:
            assert internals.aiohttp_middlewares(session) == (answer,)
            response = await getattr(session, internals.AIOHTTP_REQUEST)("GET", server.origin)
            return response.status, response.raw_headers, await response.json()

    assert asyncio.run(fetch()) == (201, ((b"Content-Type", b"application/json"),), [7])
    assert not server.requests
