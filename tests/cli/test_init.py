import os
import subprocess
import sys

import pytest

from pytest_supportbot_evals import EvalError
from pytest_supportbot_evals.cli.scaffold import init_project


def test_the_starter_passes_with_no_key_even_inside_another_project(project):
    folder = project.path / "new"
    init_project(folder, workflow=False)
    command, env = [sys.executable, "-m", "pytest"], {"PATH": os.environ["PATH"]}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "/6 cases passed" in done.stdout


def test_nothing_is_overwritten_and_the_workflow_can_be_added_later(project):
    project.write("evals/routing.jsonl", "mine")
    before = project.files(".")
    with pytest.raises(EvalError, match=r"routing\.jsonl already exists"):
        init_project(project.path, workflow=False)
    assert project.files(".") == before
    assert init_project(project.path, workflow=True) == [
        project.path / ".github/workflows/evals.yml"
    ]


def test_a_project_keeps_its_own_pytest_settings(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    assert tmp_path / "pytest.ini" not in init_project(tmp_path, workflow=False)


def test_a_project_that_has_recordings_of_its_own_can_add_the_starter(project):
    attributes = project.write("cassettes/.gitattributes", "mine")
    init_project(project.path, workflow=False)
    assert attributes.read_text() == "mine"
    assert project.replay().counts == (5, 1, 0)
