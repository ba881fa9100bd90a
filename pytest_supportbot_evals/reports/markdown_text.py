"""Markdown building blocks that keep text as text, and a page within its size."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..core.wording import one_line

if TYPE_CHECKING:
    from collections.abc import Sequence

ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;"})
# An underscore inside a word, as in churn_risk, is no markup.
MARKUP = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]")
LIST_NUMBER = re.compile(r"^\d+(?=[.)])")
# GitHub finds mentions, references, links and emoji after it has read escapes and entities, so
# only a character in between stops them.
LINK_START = re.compile(r"@|(?<!&)#(?=\d)|GH-(?=\d)|:(?=//)|www(?=\.)|(?<!\w):(?=[\w+-]+:)", re.I)
ZERO_WIDTH_SPACE = "&#8203;"


def text(value: str, limit: int = 160) -> str:
    escaped = MARKUP.sub(r"\\\g<0>", one_line(value, limit).strip()).translate(ENTITIES)
    escaped = LIST_NUMBER.sub(r"\g<0>\\", escaped)
    return LINK_START.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", escaped)


def bullets(items: Sequence[str], budget: int) -> str:
    return _within([f"- {item}" for item in items], budget)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], budget: int) -> str:
    if not rows:
        return ""
    head = f"| {' | '.join(header)} |\n|{'---|' * len(header)}\n"
    return head + _within([f"| {' | '.join(row)} |" for row in rows], budget)


def section(heading: str, body: str) -> str:
    return f"### {heading}\n\n{body}" if body else ""


def folded(heading: str, body: str) -> str:
    return f"<details><summary>{heading}</summary>\n\n{body}\n\n</details>" if body else ""


def _within(lines: list[str], budget: int) -> str:
    """The lines that fit in `budget` bytes, and how many did not."""
    for kept, line in enumerate(lines):
        budget -= len(line.encode()) + 1
        if budget < 0:
            rest = f"… and {len(lines) - kept:,} more, cut to fit. The HTML report has them all."
            return "\n".join([*lines[:kept], "", rest])
    return "\n".join(lines)
