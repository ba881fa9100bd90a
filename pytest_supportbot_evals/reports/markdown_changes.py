"""Before and after, in Markdown: the edits to the prompts, then the rows that they changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.plain import as_text
from ..core.word_diff import excerpt, word_diff
from ..core.wording import suite_label
from ..results.cases import suite_key
from ..results.comparison import key_of_b, sides_of
from . import changes_text, comparison_text
from .markdown_text import bullets, folded, marked, section, table, text

if TYPE_CHECKING:
    from ..core.changes import Before, ChangeKind, Changes, RowChange
    from ..core.record import CaseResult, RunRecord
    from ..core.word_diff import Piece
    from ..results.comparison import Side

# Bytes for each kind's table. The first three are open, and the others are folded away.
BUDGETS: dict[ChangeKind, int] = {"broken": 8000, "fixed": 3000, "changed": 3000}
SMALL = 1000
LISTED_ROWS, LISTED_CHECKS = 40, 5
LONGEST_DIFFED = 5000


def changes_blocks(record: RunRecord, changes: Changes) -> list[str]:
    prompts = [
        f"**{each['part']}**, {text(changes_text.prompt_note(each))}:<br>"
        + marked(each["diff"], 1500)
        for each in changes["prompts"]
    ]
    suites = [
        f"{text(changes_text.suite_title(suite))}: {changes_text.suite_sentence(suite)}"
        + "".join(
            f"\n  - {text(line, 300)}"
            for line in comparison_text.check_lines(suite["comparison"])[:LISTED_CHECKS]
        )
        for suite in filter(changes_text.is_notable, changes["suites"])
    ] + [text(line, 800) for line in changes_text.other_suites(changes)]
    blocks = [
        section("What changed in the prompts", bullets(prompts, 5000)),
        section(f"Against {text(changes_text.base_name(changes))}", bullets(suites, 3000)),
    ]
    sides = {suite_key(side.suite): side for side in sides_of(record)}
    rows = [(sides[key_of_b(s["comparison"])], row) for s in changes["suites"] for row in s["rows"]]
    for kind, title in changes_text.KIND_TITLES.items():
        found = [(side, row) for side, row in rows if row["kind"] == kind]
        lines = [_line(side, row) for side, row in found[:LISTED_ROWS]]
        head = ["Row", "Input", "Before", "Now"]
        body = table(head, lines, BUDGETS.get(kind, SMALL), total=len(found))
        blocks.append((section if kind in BUDGETS else folded)(f"{title} ({len(found):,})", body))
    return blocks


def _line(side: Side, row: RowChange) -> list[str]:
    before, after = row["before"], side.rows.get(row["id"], {}).get(row["repeat"])
    old, new = _answers(before, after)
    pieces = excerpt(word_diff(old, new), 40) if old and new and old != new else None
    cells = []
    for which, (case, answer) in enumerate(((before, old), (after, new))):
        shown = marked(_one_side(pieces, which), 200) if pieces else text(answer)
        tries = f" (passed {passes[which]} of {passes[2]})" if (passes := row.get("passes")) else ""
        cells.append(f"{_outcome(case)}{tries}<br>{shown}".removesuffix("<br>") if case else "")
    name = f"{text(row['id'], 80)}<br><sub>{text(suite_label(side.suite))}</sub>"
    return [name, _question(before, after), *cells]


def _answers(*sides: Before | CaseResult | None) -> list[str]:
    """The outputs, or the conversations if it is those that differ."""
    outputs = [_outputs(side) if side else "" for side in sides]
    talks = [
        "\n".join(f"{m['role']}: {as_text(m['content'])}" for m in side.get("conversation", ()))
        if side
        else ""
        for side in sides
    ]
    shown = talks if outputs[0] == outputs[1] and talks[0] != talks[1] else outputs
    return [answer[:LONGEST_DIFFED] for answer in shown]


def _outputs(case: Before | CaseResult) -> str:
    given = case.get("outputs", [case["output"]])
    return " · ".join(as_text(output) for output in given if output is not None)


def _one_side(pieces: list[Piece], which: int) -> list[Piece]:
    return [p if isinstance(p, str) else ["", p[1]] if which else [p[0], ""] for p in pieces]


def _outcome(case: Before | CaseResult) -> str:
    sign = {"pass": "✅ pass", "miss": "❌ miss", "error": "⚠️ error"}.get(
        case["outcome"], "skipped"
    )
    return f"{sign}: {text(case['reason'], 80)}" if case["reason"] else sign


def _question(before: Before | None, after: CaseResult | None) -> str:
    """The row's input, and what the dataset used to say if the row was edited or removed."""
    if not before or "input" not in before:
        return text(as_text(after["input"]), 80) if after else ""
    old, new = (
        f"{as_text(case['input'])[:LONGEST_DIFFED]} (expected: {as_text(case['expected'])[:200]})"
        for case in (before, after or before)
    )
    return text(old) if old == new else marked(excerpt(word_diff(old, new), 40), 240)
