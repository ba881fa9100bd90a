"""Time the plugin through real pytest processes, against a loopback server: `make bench`.

To run only some scenarios, name them: `python -m benchmarks.run images streams`.
"""

import math
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from pytest_supportbot_evals import trajectory
from tests.support.project import Project, rows
from tests.support.server import Server, chat_stream, completion, tool_call

from . import suites
from .timing import Timing, median, once, recording

LATENCY, IN_FLIGHT = 0.2, 64
PAGE, FLOOR = "--html=report.html", "min_pass_rate=0.5"
Figures = Iterator[tuple[str, Timing]]


def record_and_replay(project: Project, name: str) -> Figures:
    yield f"record, {name}", recording(project, PAGE)
    yield f"replay, {name}", median(project, PAGE)


def no_evals(project: Project) -> Figures:
    project.write("test_plain.py", "def test_plain(): pass")
    project.write("pytest.ini", "[pytest]")
    project.options = []
    yield "no evals, with the plugin", median(project, runs=15)
    yield "no evals, without it", median(project, "-p", "no:supportbot_evals", runs=15)


def sizes(project: Project) -> Figures:
    for count in (1000, 10_000):
        project.chat_suite(rows(count * 9 // 10, count // 10), FLOOR)
        yield from record_and_replay(project, f"{count:,} rows")
    yield "-k on one row of 10,000", median(project, "-k", "right-4321")


def failing(project: Project) -> Figures:
    project.chat_suite(rows(1000, 9000))
    recording(project, code=1)
    yield "replay, 10,000 rows, 90% failing", median(project, PAGE, code=1, runs=1)


def huge(project: Project) -> Figures:
    project.chat_suite(rows(90_000, 10_000), FLOOR)
    yield "record, 100,000 rows", recording(project)
    yield "replay, 100,000 rows", once(project, PAGE)
    project.write("test_evals.py", suites.BARE)
    project.write("pytest.ini", "[pytest]")
    project.options = ["-p", "no:supportbot_evals", "--ignore=cassettes"]
    yield "bare pytest, 100,000 empty tests", once(project)


def turns(project: Project) -> Figures:
    def respond(request):
        if (turn := len(request.json["messages"]) // 2) >= int(request.prompt.split()[-1]):
            return "yes"
        return completion(None, tool_calls=[tool_call("look_up", order=turn)])

    project.server.respond = respond
    project.test(suites.AGENT)
    for count in (30, 120):
        project.rows([{"input": f"Row {n}, turns {count}", "expected": "yes"} for n in range(10)])
        yield from record_and_replay(project, f"10 rows of {count} turns")


def images(project: Project) -> Figures:
    project.server.respond = lambda request: "yes"
    project.ini(r"eval_redact = [\w.+-]+@[\w-]+\.[\w.]+")
    project.test(suites.IMAGE)
    project.rows(rows(20))
    yield from record_and_replay(project, "20 images of 1 MB, redacted")


def streams(project: Project) -> Figures:
    project.server.respond = lambda request: chat_stream([f"word{n} " for n in range(4000)])
    project.test(suites.STREAM)
    project.rows(rows(20))
    yield from record_and_replay(project, "20 streams of 4,000 events")


def adapters(project: Project) -> Figures:
    project.rows(rows(1000))
    for client in suites.CLIENTS:
        project.test(suites.through(client))
        yield from record_and_replay(project, f"1,000 rows, {client}")


def live(project: Project) -> Figures:
    project.chat_suite(rows(900, 100), FLOOR)
    project.server.respond = lambda request: time.sleep(LATENCY) or project.server.echo(request)
    limit = math.ceil(1000 / IN_FLIGHT) * LATENCY
    options = ["--eval-mode=live", f"--eval-concurrency={IN_FLIGHT}", PAGE]
    yield f"live, 1,000 rows (limit {limit:.1f} s)", median(project, *options)


def trajectories(project: Project) -> Figures:
    calls = [{"name": f"tool_{n % 7}", "arguments": {"id": n}} for n in range(500)]
    for mode in ("exact", "subsequence", "unordered"):
        started = time.process_time()
        assert trajectory(calls, calls, mode=mode)
        seconds = time.process_time() - started
        yield f"trajectory of 500 calls, {mode}", Timing(seconds, seconds, 0)


SCENARIOS = (no_evals, sizes, failing, turns, images, streams, adapters, live, trajectories, huge)


def main(names: list[str]) -> None:
    known = {scenario.__name__: scenario for scenario in SCENARIOS}
    if not known.keys() >= set(names):
        sys.exit(f"The scenarios are: {', '.join(known)}")
    print(f"{'':<42}{'seconds':>8}{'CPU':>8}{'MB':>6}")
    for name in names or known:
        with tempfile.TemporaryDirectory() as scratch, Server() as server:
            server.requests = deque(maxlen=1)  # a child's peak memory starts from this process's
            for what, (seconds, cpu, megabytes) in known[name](Project(Path(scratch), server)):
                print(f"{what:<42}{seconds:8.3f}{cpu:8.2f}{megabytes:6.0f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
