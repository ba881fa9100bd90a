"""Time the plugin through real pytest processes, against a loopback server: `make bench`."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from pytest_supportbot_evals import trajectory
from tests.support.project import Project, rows
from tests.support.server import Server

RUNS = 3
LATENCY, IN_FLIGHT = 0.2, 64
# The test tools that this environment also has would otherwise load in every run.
PLUGINS = ["-p", "no:hypothesispytest", "-p", "no:asyncio"]
SDK_SUITE = """
import os, openai
client = openai.OpenAI(base_url=os.environ["SERVER"], api_key="none")

@pytest.mark.golden("rows.jsonl", min_pass_rate=0.5)
def test_chat(case):
    messages = [{"role": "user", "content": case.input}]
    reply = client.chat.completions.create(model="m", messages=messages)
    assert exact_match(reply.choices[0].message.content, case.expected)
"""

Figure = tuple[str, float, float | None]  # what, seconds, megabytes


def timed(project: Project, *args: str, code: int = 0, runs: int = RUNS) -> tuple[float, float]:
    """The median seconds and peak megabytes, after one run that warms the caches."""
    samples = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        with project.start("-q", *PLUGINS, *args, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) != code:
            sys.exit(f"pytest {' '.join(args)} did not exit with {code}")
        per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
        samples.append((time.perf_counter() - started, usage.ru_maxrss / per_megabyte))
    return statistics.median(s for s, _ in samples[1:]), max(mb for _, mb in samples)


def recorded(project: Project, count: int, wrong: float, marker: str = "") -> Project:
    project.chat_suite(rows(count - int(count * wrong), int(count * wrong)), marker)
    project.start("--eval-mode=record", "--eval-concurrency=4", stdout=subprocess.DEVNULL).wait()
    return project


def figures(new_project: Callable[[], Project], server: Server) -> Iterator[Figure]:
    plain = new_project()
    plain.write("test_plain.py", "def test_plain(): pass")
    yield "no evals, with the plugin", *timed(plain, runs=15)
    plain.options = ["-p", "no:supportbot_evals"]
    yield "no evals, without it", *timed(plain, runs=15)

    for count in (12, 1000, 10_000):
        project = recorded(new_project(), count, 0.1, "min_pass_rate=0.5")
        yield f"replay, {count:,} rows", *timed(project, "--html=report.html")
    yield "-k on one row of 10,000", *timed(project, "-k", "right-4321")
    for count in (1000, 10_000):
        project = recorded(new_project(), count, 0.9)
        yield f"replay, {count:,} rows, 90% failing", *timed(project, "--html=report.html", code=1)

    project = new_project()
    project.test(SDK_SUITE)
    project.rows(rows(900, 100))
    project.start("--eval-mode=record", stdout=subprocess.DEVNULL).wait()
    yield "replay, 1,000 rows, openai SDK", *timed(project, "--html=report.html")

    project.chat_suite(rows(900, 100), "min_pass_rate=0.5")
    server.respond = lambda request: time.sleep(LATENCY) or server.echo(request)
    limit = math.ceil(1000 / IN_FLIGHT) * LATENCY
    live = ["--eval-mode=live", f"--eval-concurrency={IN_FLIGHT}", "--html=report.html"]
    yield f"live, 1,000 rows (limit {limit:.1f} s)", *timed(project, *live)

    calls = [{"name": f"tool_{n % 7}", "arguments": {"id": n}} for n in range(500)]
    for mode in ("exact", "subsequence", "unordered"):
        started = time.perf_counter()
        assert trajectory(calls, calls, mode=mode)
        yield f"trajectory of 500 calls, {mode}", time.perf_counter() - started, None


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Server() as server:

        def new_project() -> Project:
            server.requests.clear()
            return Project(Path(tempfile.mkdtemp(dir=scratch)), server)

        for name, seconds, megabytes in figures(new_project, server):
            memory = f"{megabytes:5.0f} MB" if megabytes else ""
            print(f"{name:<40}{seconds:8.3f} s {memory}", flush=True)


if __name__ == "__main__":
    main()
