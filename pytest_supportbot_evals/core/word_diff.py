"""Where two texts differ, word by word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

# Text that both sides share, or an edit: [what was removed, what was added].
Piece = str | list[str]

# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.", re.DOTALL)
MOST_COMPARISONS = 250_000  # a larger block is shown as replaced whole
LONGEST_JOIN = 4  # edits with no more than this between them read better as one


def word_diff(before: str, after: str) -> list[Piece]:
    pieces: list[Piece] = []
    for lines in _blocks(before.splitlines(keepends=True), after.splitlines(keepends=True)):
        for old, new in [lines] if lines[0] == lines[1] else _blocks(*map(WORD.findall, lines)):
            if old or new:
                _append(pieces, old, new)
    return pieces


def excerpt(pieces: list[Piece], context: int) -> list[Piece]:
    """The edits, with about `context` characters of the shared text on each side of them."""
    shown: list[Piece] = []
    for place, piece in enumerate(pieces):
        head, tail = context * (place > 0), context * (place < len(pieces) - 1)
        if isinstance(piece, str) and len(piece) > head + tail + context // 2:
            piece = _shortened(piece[:head], piece[len(piece) - tail :])
        shown.append(piece)
    return shown


def _shortened(start: str, end: str) -> str:
    """Whole lines if there are any, or else whole words."""
    gap = "\n" if all("\n" in side for side in (start, end) if side) else " "
    start, end = start.rpartition(gap)[0] if gap in start else start, end.split(gap, 1)[-1]
    return f"{start}{gap}…{gap}{end}"


def _blocks(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Both sides in aligned blocks. The ends that they share are set aside first, for speed."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    start, end = "".join(old[:head]), "".join(old[len(old) - tail :])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    yield start, start
    if len(old) * len(new) > MOST_COMPARISONS:
        yield "".join(old), "".join(new)
    else:
        for _, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
            yield "".join(old[i:j]), "".join(new[k:m])
    yield end, end


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _append(pieces: list[Piece], old: str, new: str) -> None:
    if old == new:
        pieces.append(f"{pieces.pop()}{old}" if pieces and isinstance(pieces[-1], str) else old)
        return
    if len(pieces) > 1 and isinstance(gap := pieces[-1], str) and len(gap) <= LONGEST_JOIN:
        old, new = f"{gap}{old}", f"{pieces.pop()}{new}"
    if pieces and not isinstance(pieces[-1], str):
        earlier = pieces.pop()
        old, new = earlier[0] + old, earlier[1] + new
    pieces.append([old, new])
