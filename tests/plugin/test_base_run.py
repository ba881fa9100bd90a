"""What a run is compared with, and the edits to its prompts that are found."""

import pytest

from tests.support.project import row, rows

PIPELINE = """
    @pytest.mark.golden("rows.jsonl", min_pass_rate=0)
    def test_chat(case, llm):
        tools = [{{"type": "function", "function": {{"name": "refund", "description": "{tool}"}}}}]
        team = llm.chat(f"{verb} this ticket: {{case.input}}", tools=tools).text
        llm.chat(f"Write to the {{team}} team.", temperature={temperature})
        assert exact_match(team, case.expected)
"""


def edits(run):
    return [
        (change["part"], change["rows"], [p for p in change["diff"] if isinstance(p, list)])
        for change in run.record["changes"]["prompts"]
    ]


def listed(run):
    (suite,) = run.record["changes"]["suites"]
    return {each["id"]: each["kind"] for each in suite["rows"]}


def test_each_edit_is_found_once_and_what_the_rows_supply_is_no_edit(project):
    project.rows([row("a"), row("b"), row("c")])
    project.test(PIPELINE.format(verb="Route", tool="Pays back.", temperature=0))
    project.live("--eval-json=base.json")
    project.rows([row("a"), row("b"), row("c", input="quite different")])
    project.test(PIPELINE.format(verb="Sort", tool="Pays money back.", temperature=1))
    project.server.respond = lambda request: "sales" if ": a " in request.prompt else "yes"
    run = project.live("--eval-base=base.json", "--eval-markdown=run.md", "-n2")
    assert edits(run) == [
        ("Messages", 3, [["Route", "Sort"]]),
        ("Tools", 3, [["", "money "]]),
        ("Settings", 3, [["0", "1"]]),
    ]
    assert listed(run) == {"a": "broken", "c": "edited"}
    assert "[-Route-]{+Sort+}" in run.out
    assert "Evals PASSED, with loosened checks" in run.out
    markdown = (project.path / "run.md").read_text(encoding="utf-8")
    assert markdown.index("<del>Route</del><ins>Sort</ins>") < markdown.index("Broken (1)")


def test_a_run_with_live_calls_is_compared_with_each_rows_last_graded_result(project):
    project.chat_suite(rows(3), "min_pass_rate=0")
    assert "changes" not in project.record().record
    (kept,) = (project.path / ".pytest_cache/d/eval-results").iterdir()
    written = kept.stat().st_ino
    assert "changes" not in project.replay().record
    assert kept.stat().st_ino == written  # a replay of the same results writes nothing

    project.server.respond = lambda request: "no"
    assert listed(project.live("-k", "right-0")) == {"right-0": "broken"}
    assert project.replay("--eval-cassettes=none").counts == (0, 0, 3)  # errors are not kept
    run = project.live()
    assert listed(run) == {"right-1": "broken", "right-2": "broken"}
    assert "Compared with each row's last result on this machine" in run.out

    swapped = project.live("--eval-model=other").record["changes"]["suites"][0]["comparison"]
    assert (swapped["a"]["model"], swapped["b"]["model"]) == ("m", "other")
    kept.write_bytes(kept.read_bytes()[:-20])
    assert "changes" not in project.live().record
    assert project.live("-p", "no:cacheprovider").code == 0


@pytest.mark.parametrize("base", [[], ["--eval-base=base.json"]])
def test_a_new_pattern_also_covers_the_earlier_answers(project, base):
    project.chat_suite([row("a", input="hi")], "min_pass_rate=0")
    project.server.respond = lambda request: "Ask jane@example.com"
    project.live("--eval-json=base.json")
    project.ini(r"eval_redact = \w+@example\.com")
    project.server.respond = lambda request: "yes"
    assert "jane" not in str(project.live(*base).record)


def test_a_base_that_cannot_be_read_stops_the_run_before_any_call(project):
    project.chat_suite(rows(1))
    run = project.live("--eval-base=nowhere.json")
    assert (run.code, project.server.requests) == (4, [])
    assert "--eval-base: Could not read the run record" in run.out


def test_the_base_may_be_the_file_that_the_run_replaces(project):
    project.chat_suite(rows(1))
    project.live("--eval-json=last.json")
    assert "no row changed" in project.live("--eval-json=last.json", "--eval-base=last.json").out
