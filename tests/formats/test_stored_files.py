"""What an earlier release stored must open in every later one. Never regenerate these samples."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.server import failure


def copy_sample(project, version):
    """The names differ here, so that the sample is no suite of this repository."""
    here = Path(__file__).parent
    shutil.copy(here / "1/suite.py", project.path / "test_sample.py")
    shutil.copytree(here / "1/snapshots", project.path / "__snapshots__")
    shutil.copytree(here / version / "cassettes", project.path / "cassettes")


@pytest.mark.parametrize("version", ["1", "2"])
def test_cassettes_and_a_baseline_of_each_format_replay(project, version):
    copy_sample(project, version)
    before = project.files()
    run = project.replay()
    assert (run.code, run.counts) == (0, (1, 1, 0))
    assert [case["baseline"] for case in run.cases.values()] == ["pass", "miss"]
    assert (run.suite["calls"], run.suite["judge_calls"]) == (6, 4)
    assert project.files() == before


def test_record_moves_format_1_to_format_2_with_the_same_results(project, server):
    copy_sample(project, "1")
    before = project.replay()
    server.respond = lambda request: failure(400)
    assert project.record().code == 0
    # The sample has a juror that failed, which `record` always asks again.
    assert {request.json["model"] for request in server.requests} == {"down"}
    assert {json.loads(text)["format"] for text in project.files().values()} == {2}
    assert project.replay().record["suites"] == before.record["suites"]
