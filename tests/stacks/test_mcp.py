import socket
import subprocess
import sys
from contextlib import contextmanager

from tests.stacks.harness import APPS, KEYS
from tests.support.project import rows

OVER_HTTP = """
    import os
    from mcp import Client

    @pytest.mark.parametrize("mode", ["auto", "legacy"])
    @pytest.mark.golden("rows.jsonl")
    async def test_agent(case, llm, mode):
        async with Client(os.environ["MCP"], mode=mode) as client:
            for _ in range(int(os.environ.get("MORE", 0))):
                await client.call_tool("lookup", {"order_id": 1})
            found = await client.call_tool("lookup", {"order_id": 7})
        assert exact_match(found.content[0].text, "Order 7 has shipped.")
        await llm.achat(found.content[0].text)
"""


@contextmanager
def mcp_over_http():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, APPS / "mcp_server.py", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("running on" in line for line in process.stderr)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.kill()


def test_over_http_it_replays_and_a_new_call_is_recorded_in_a_new_session(stack):
    project = stack.project
    project.rows(rows(2))
    project.test(OVER_HTTP)
    with mcp_over_http() as project.env["MCP"]:
        assert project.record("--eval-concurrency=2").counts == (4, 0, 0)
        project.env["MORE"] = "1"
        assert project.record().counts == (4, 0, 0)
    run = project.replay("--eval-concurrency=2")
    assert (run.code, run.counts) == (0, (4, 0, 0))
    assert project.replay("-k", "right-1 and legacy").counts == (1, 0, 0)


def test_over_stdio_the_server_runs_in_replay_too_with_no_real_key(stack):
    stack.copy("mcp_server")
    stack.project.test("""
        import os, sys
        from mcp import Client, StdioServerParameters

        server = StdioServerParameters(
            command=sys.executable, args=["mcp_server.py"], env=dict(os.environ)
        )

        @pytest.mark.golden([{"id": "a", "input": "Where is 7?"}])
        async def test_agent(case, llm):
            async with Client(server) as client:
                found = await client.call_tool("lookup", {"order_id": 7})
                await llm.achat(found.content[0].text)
                key = await client.call_tool("key", {})
            assert exact_match(key.content[0].text, os.environ["EXPECTED"])
    """)
    assert stack.project.record(env=KEYS | {"EXPECTED": "real"}).counts == (1, 0, 0)
    run = stack.project.replay(env=KEYS | {"EXPECTED": "stand-in"})
    assert run.counts == (1, 0, 0)
    assert "spent is unknown, because of the program python" in run.out
