"""What an earlier release stored must open in every later one. Never regenerate these samples."""

import shutil
from pathlib import Path

import pytest


@pytest.mark.parametrize("version", ["1"])
def test_cassettes_and_a_baseline_of_each_format_replay(project, version):
    shutil.copytree(Path(__file__).parent / version, project.path, dirs_exist_ok=True)
    (project.path / "suite.py").rename(project.path / "test_sample.py")
    run = project.replay()
    assert (run.code, run.counts) == (0, (1, 1, 0))
    assert [case["baseline"] for case in run.cases.values()] == ["pass", "miss"]
    assert (run.suite["calls"], run.suite["judge_calls"]) == (6, 4)
