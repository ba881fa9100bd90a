import random
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from pytest_supportbot_evals.core.word_diff import word_diff
from pytest_supportbot_evals.core.wording import cost_text, money, one_line, percent
from pytest_supportbot_evals.reports.github import publish
from pytest_supportbot_evals.reports.markdown import render_markdown
from pytest_supportbot_evals.reports.markdown_text import bullets, marked, table, text
from tests.support.project import row
from tests.support.records import against, case, cases, record

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()!<>&|~$#@:-+=1. \n\ra", "<img src=x>", "&amp;", "http://x.io", "```", "2026"]


def test_the_verdict_comes_first_then_what_broke_then_the_scoreboard_and_cost():
    rows = [case("fine"), case("lost", "miss", baseline="pass"), case("down", "error")]
    page = render_markdown(record(rows, baseline=True))
    parts = ["Evals FAILED", "Newly broken (1)", "| lost |", "| down |", "1/3 33.3%", "**Cost:**"]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    assert "REPLAY" in page


def test_a_baseline_loosened_in_the_same_change_is_in_plain_view():
    base = record(cases("PP", baseline="pass"), baseline=True)
    change = record(cases("PM", baseline="miss", tolerated=True), baseline=True)
    page = render_markdown(against(base, change))
    assert page.startswith("## ⚠️ Evals PASSED, with loosened checks")
    assert "Broken (1)" in page
    assert "misses accepted into the baseline (1): r1" in page
    assert "loosened" not in render_markdown(against(change, change))


def test_against_a_base_both_answers_are_shown_with_their_differences_marked():
    base = [case("lost", output="30 days"), case("same", output="Sure"), case("a", suite="calm")]
    run = [case("lost", "miss", output="60 days"), case("same", output="Sure!"), base[2]]
    page = render_markdown(against(record(base), record(run)))
    parts = [
        "1 broken, 1 changed",
        "No change: calm",
        "✅ pass<br><del>30</del> days | ❌ miss: wrong<br><ins>60</ins> days",
        "Sure<ins>!</ins>",
    ]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    assert page.count("| lost") == 1


def test_a_conversation_is_the_answer_when_only_it_differs():
    base, run = (
        record([case("a", conversation=[{"role": "assistant", "content": said}])])
        for said in ("Which order?", "Which parcel?")
    )
    assert "assistant: Which <ins>parcel</ins>?" in render_markdown(against(base, run))


def test_markup_in_a_changed_answer_stays_text():
    chance = random.Random(3)
    for _ in range(300):
        old, new = ("".join(chance.choices(PIECES, k=6)) for _ in "ab")
        html = MARKDOWN.render(table(["h"], [[marked(word_diff(old, new), 500)]], 9999))
        (inside,) = re.findall("<td>(.*?)</td>", html, re.DOTALL)
        assert "<" not in re.sub("</?(del|ins)>", "", inside), (old, new)


def test_any_text_reads_back_as_itself_in_a_cell_and_in_a_list():
    chance = random.Random(2)
    for _ in range(1500):
        value = "".join(chance.choices(PIECES, k=chance.randint(1, 7))) + "z"
        for source, tag in (
            (table(["h"], [[text(value)]], 999), "td"),
            (bullets([text(value)], 999), "li"),
        ):
            (inside,) = re.findall(f"<{tag}>(.*?)</{tag}>", MARKDOWN.render(source), re.DOTALL)
            assert "<" not in inside, value
            assert unescape(inside).replace("\u200b", "") == one_line(value).strip()


def test_no_field_can_mention_link_or_break_a_table():
    bad = "@team #12 https://x.io <b>|`\n# big"
    fields = {"reason": bad, "output": bad, "expected": [bad], "suite": bad, "model": bad}
    fields["metrics"] = {bad: {"value": 1.0, "summary": "sum"}}
    run = record([case(bad, "miss", variant=v, **fields) for v in (bad, "v")], notes=[bad])
    html = MARKDOWN.render(render_markdown(against(record([case(bad, suite="gone " + bad)]), run)))
    for sign in ("@team", "#12", "https://", "<b>", "<h1>", "<code>"):
        assert sign not in html
    assert html.count("<table>") == 4


def test_the_worst_run_still_fits_a_comment_with_its_scoreboard():
    long = "|@退" * 400

    def run(outcomes):
        fields = {
            "reason": long,
            "checks": {long: True},
            "input": long,
            "metrics": {long: {"value": 1, "summary": "sum"}},
        }
        rows = [
            case(
                f"{n}{long}",
                outcomes[n % len(outcomes)],
                f"{n // 4}{long}",
                model=f"{n % 2}{long}",
                **fields,
            )
            | {
                "baseline": "pass" if n % 2 else None,
                "digest": str(outcomes),
                "output": f"{outcomes}{long}",
            }
            for n in range(400)
        ]
        return record(rows, notes=[long] * 50)

    page = render_markdown(
        against(run(["pass", "miss", "error"]), run(["miss", "pass", "error", "skipped"]))
    )
    assert len(page.encode()) < 59_000
    assert "more, cut to fit" in page
    assert "**Cost:**" in page


def test_under_actions_a_run_writes_its_summary_and_points_at_the_datasets_line(project):
    project.chat_suite([row("fine"), row("a,b\n::warning::100%", "no")])
    summary = project.write("summary.md", "earlier step\n")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    out = project.live(env=env | {"GITHUB_WORKSPACE": str(project.path.parent)}).out
    assert summary.read_text(encoding="utf-8").startswith("earlier step\n\n## ❌ Evals FAILED")
    assert [line for line in out.splitlines() if line.startswith("::error")] == [
        f"::error file={project.path.name}/rows.jsonl,line=2,title=chat [m]"
        "::a,b\\n::warning::100%25: miss: yes read as no"
    ]


def test_annotations_stop_where_github_does_and_keep_the_gate(monkeypatch, tmp_path):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    lines = []
    publish(record(cases("M" * 30, model="a,b::c"), floor=0.5), tmp_path, lines.append)
    assert len(lines) == 10
    assert lines[0].startswith("::error title=Eval gate::")
    assert "title=chat [a%2Cb%3A%3Ac]::r0" in lines[1]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (one_line("\x1b[2J\r\u202e退"), r"\x1b[2J\r\u202e退"),
        (one_line("  ::error::x ##[error]"), r"  :\:error::x ##\[error]"),
        (one_line("abcdef", 4), "abc…"),
        (percent(9999 / 10000), "99.9%"),
        (money(0.00001234), "$0.0000123"),
        (money(1234.5), "$1,234.50"),
        (cost_text(case("a", cost=None, unpriced_calls=1)), "unknown"),
        (cost_text(case("a", cost_sources=["assumed"])), "$0.001 (assumed prices)"),
        (cost_text(case("a", cost=0.0, unpriced_calls=2)), "$0 (partial: 2 calls unpriced)"),
    ],
)
def test_shared_wording(shown, expected):
    assert shown == expected
