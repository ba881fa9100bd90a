"""Two branches, merged by git itself."""

import json
import subprocess

import pytest

from tests.support.agent import questions
from tests.support.project import row


class Repository:
    def __init__(self, project):
        self.project = project
        project.write(".gitignore", "run.json\n__pycache__\n")
        self.git("init", "--initial-branch=main")

    def git(self, *args, check=True):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.test"]
        command, folder = ["git", *who, *args], self.project.path
        return subprocess.run(command, cwd=folder, check=check, capture_output=True, text=True)

    def commit(self, *options):
        assert self.project.record(*options).code == 0
        self.git("add", "--all")
        self.git("commit", "--message=change")

    def merge(self, ours, theirs, *options, style="merge"):
        """Each branch makes its change and records. Returns the files that are in conflict."""
        self.commit(*options)
        self.git("switch", "--create", "other")
        theirs()
        self.commit(*options)
        self.git("switch", "main")
        ours()
        self.commit(*options)
        self.git("-c", f"merge.conflictStyle={style}", "merge", "other", check=False)
        return self.git("diff", "--name-only", "--diff-filter=U").stdout.split()


@pytest.fixture
def repository(project):
    return Repository(project)


def assert_mended(project):
    assert not [name for name, text in project.files().items() if b"<<<<<<<" in text]
    assert project.replay().code == 0
    assert "Pruned" not in project.replay("--eval-prune").out


@pytest.mark.parametrize("staged", [False, True])
def test_a_new_prompt_and_a_new_rubric_need_only_the_judge(project, agent, repository, staged):
    conflicts = repository.merge(
        lambda: agent.edit("prompt.txt", "Be kind.", "Be warm."),
        lambda: agent.edit("rubric.txt", "polite", "friendly"),
    )
    assert [name for name in conflicts if ".judge-" in name] == conflicts != []
    if staged:
        repository.git("add", "--all")
    run = project.replay()
    assert run.counts == (0, 0, 3)
    assert "To mend the cassettes that have merge conflicts, run: pytest" in run.out
    assert "rerecord" not in run.out
    agent.heard()
    assert project.record().code == 0
    assert agent.heard() == (0, 3, 0)
    assert_mended(project)


@pytest.mark.parametrize(
    ("kept", "calls", "style", "staged"),
    [("ours", 0, "merge", False), ("theirs", 0, "diff3", True), ("both", 3, "merge", True)],
)
def test_two_edits_of_a_prompt_pay_for_what_neither_side_has(
    project, agent, repository, kept, calls, style, staged
):
    conflicts = repository.merge(
        lambda: agent.edit("prompt.txt", "Be kind.", "Be warm."),
        lambda: agent.edit("prompt.txt", "Rule 0:", "First:"),
        style=style,
    )
    assert len(conflicts) >= 6
    if kept != "both":
        repository.git("checkout", {"ours": "main", "theirs": "other"}[kept], "prompt.txt")
    if staged:
        repository.git("add", "--all")
    agent.heard()
    assert project.record().code == 0
    assert agent.heard() == (3 * calls, calls, 0)
    assert_mended(project)


def test_a_row_that_was_added_beside_a_prompt_edit_is_recorded_alone(project, agent, repository):
    repository.merge(
        lambda: agent.edit("prompt.txt", "Be kind.", "Be warm."),
        lambda: project.rows(questions(4)),
    )
    assert project.replay().counts == (3, 0, 1)
    agent.heard()
    assert project.record().code == 0
    assert agent.heard() == (3, 1, 0)
    assert_mended(project)


BASELINE = "__snapshots__/test_evals/test_it.baseline"
BREAKABLE = """
import pathlib

@pytest.mark.golden("rows.jsonl", baseline=True)
def test_it(case, llm):
    changes = {path.stem for path in pathlib.Path().glob("*.change")}
    llm.chat(f"{sorted(changes)} {case.input}")
    assert not changes.issuperset(case.id.split("-")), "broken"
"""


@pytest.fixture
def conflicted(project, repository):
    """The change `a` breaks the row a, `b` the row b, and only both the row b-a."""
    project.test(BREAKABLE)
    change = lambda name: lambda: project.write(f"{name}.change", "")  # noqa: E731
    project.rows([row("a"), row("b"), row("b-a"), row("c")])
    assert BASELINE in repository.merge(change("a"), change("b"), "--snapshot-update")


def accepted(project):
    (run,) = json.loads((project.path / BASELINE).read_text())["runs"]
    return {name for name, entry in run["rows"].items() if entry != "pass"}


@pytest.mark.usefixtures("conflicted")
def test_an_update_mends_a_baseline_and_lists_the_misses_that_neither_side_had(project):
    run = project.record()
    assert (run.code, run.counts) == (1, (1, 3, 0))
    assert f"{BASELINE} has a merge conflict" in run.out
    run = project.replay("--snapshot-update")
    assert run.code == 0
    assert run.record["notes"][1:] == [
        "it: accepted 1 miss that neither side had:",
        "  test_evals.py::test_it[m-b-a]: broken",
    ]
    assert accepted(project) == {"a", "b", "b-a"}
    assert_mended(project)


@pytest.mark.usefixtures("conflicted")
def test_a_conflict_fails_a_passing_run_and_a_partial_update_accepts_nothing_unseen(project):
    only_c = "test_evals.py::test_it[m-c]"
    run = project.record(only_c)
    assert (run.code, run.counts) == (1, (1, 0, 0))
    assert project.replay(only_c, "--snapshot-update").code == 0
    assert accepted(project) == set()
