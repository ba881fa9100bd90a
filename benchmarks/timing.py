"""Timing a real pytest process."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from tests.support.project import Project

# The test tools that this environment also has would otherwise load in every run.
PLUGINS = ["-p", "no:hypothesispytest", "-p", "no:asyncio"]
PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def once(project: Project, *args: str, code: int = 0) -> Timing:
    started = time.perf_counter()
    with project.start("-q", *PLUGINS, *args, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != code:
        sys.exit(f"pytest {' '.join(args)} did not exit with {code}")
    cpu = usage.ru_utime + usage.ru_stime
    return Timing(time.perf_counter() - started, cpu, usage.ru_maxrss / PER_MEGABYTE)


def median(project: Project, *args: str, code: int = 0, runs: int = 3) -> Timing:
    """After one run that warms the caches."""
    _, *samples = [once(project, *args, code=code) for _ in range(runs + 1)]
    return Timing(*map(statistics.median, zip(*samples, strict=True)))


def recording(project: Project, *args: str, code: int = 0) -> Timing:
    """From an empty folder."""
    shutil.rmtree(project.path / "cassettes", ignore_errors=True)
    return once(project, "--eval-mode=record", *args, code=code)
