"""Markdown building blocks that keep text as text, and a page within its size."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import TYPE_CHECKING

from ..core.wording import CUT_MARK, one_line

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.word_diff import Piece

ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;"})
# An underscore inside a word, as in churn_risk, is no markup.
MARKUP = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]")
LIST_NUMBER = re.compile(r"^\d+(?=[.)])")
# GitHub finds mentions, references, links and emoji after it has read escapes and entities, so
# only a character in between stops them.
LINK_START = re.compile(r"@|(?<!&)#(?=\d)|GH-(?=\d)|:(?=//)|www(?=\.)|(?<!\w):(?=[\w+-]+:)", re.I)
ZERO_WIDTH_SPACE = "&#8203;"
SPACES = re.compile(r"\s+")


def text(value: str, limit: int = 160) -> str:
    escaped = MARKUP.sub(r"\\\g<0>", one_line(value, limit).strip()).translate(ENTITIES)
    escaped = LIST_NUMBER.sub(r"\g<0>\\", escaped)
    return LINK_START.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", escaped)


def marked(pieces: list[Piece], limit: int) -> str:
    """A word diff on one line, of about `limit` characters."""
    written: list[str] = []
    for piece in pieces:
        if limit <= 0:
            return "".join(written) + CUT_MARK
        for tag, part in (
            [("", piece)] if isinstance(piece, str) else zip(("del", "ins"), piece, strict=True)
        ):
            if words := SPACES.sub(" ", part):
                inner = text(words, max(limit, 40))
                inner = f"<{tag}>{inner}</{tag}>" if tag and inner else inner
                written += [" " * words.startswith(" "), inner, " " * words.endswith(" ")]
                limit -= len(words) + 2 * len(tag)
    return "".join(written)


def bullets(items: Sequence[str], budget: int) -> str:
    return _within([f"- {item}" for item in items], budget)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], budget: int, total: int = 0) -> str:
    """`total` is how many rows there are, if `rows` holds only the first."""
    if not rows:
        return ""
    head = f"| {' | '.join(header)} |\n|{'---|' * len(header)}\n"
    return head + _within([f"| {' | '.join(row)} |" for row in rows], budget, total)


def section(heading: str, body: str) -> str:
    return f"### {heading}\n\n{body}" if body else ""


def folded(heading: str, body: str) -> str:
    return f"<details><summary>{heading}</summary>\n\n{body}\n\n</details>" if body else ""


def _within(lines: list[str], budget: int, total: int = 0) -> str:
    """The lines that fit in `budget` bytes, and how many did not."""
    kept = sum(size <= budget for size in accumulate(len(line.encode()) + 1 for line in lines))
    if left := max(total, len(lines)) - kept:
        lines = [*lines[:kept], "", f"… and {left:,} more, cut to fit. The HTML report has them."]
    return "\n".join(lines)
