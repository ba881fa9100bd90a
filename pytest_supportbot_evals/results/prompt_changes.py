"""What changed in the prompts, tools and settings that the application sent."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from ..core.word_diff import excerpt, word_diff
from .sent import MESSAGES, PARTS, SYSTEM, Sent, sent_by_row

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..core.changes import PromptChange
    from ..core.word_diff import Piece
    from .comparison import Side
    from .pairing import Pair

CONTEXT = 110  # characters shown on each side of an edit


class Edit(NamedTuple):
    part: str
    removed: str
    added: str


def prompt_changes(pairs: Iterable[Pair]) -> list[PromptChange]:
    """Rows fill one template with their own words, so it is the edits that are counted.

    Edits that touch the same rows are one change.
    """
    diff = lru_cache(maxsize=64)(word_diff)
    touched: defaultdict[Edit, set[tuple[str, str, str]]] = defaultdict(set)
    examples: dict[Edit, tuple[str, str]] = {}
    for a, b in pairs:
        for row_id, before, after, part, texts in _differing(a, b):
            for piece in diff(*texts):
                if isinstance(piece, str) or _is_data(edit := Edit(part, *piece), before, after):
                    continue
                touched[edit].add((b.suite["name"], b.suite["test"], row_id))
                examples.setdefault(edit, texts)
    together = defaultdict(list)
    for edit, rows in touched.items():
        together[edit.part, examples[edit], frozenset(rows)].append(edit)
    changes: list[PromptChange] = [
        {
            "part": part,
            "diff": excerpt(_only(diff(*texts), edits), CONTEXT),
            "rows": len(rows),
            "suites": sorted({name for name, _, _ in rows}),
        }
        for (part, texts, rows), edits in together.items()
    ]
    return sorted(changes, key=lambda change: (-change["rows"], PARTS.index(change["part"])))


def _differing(a: Side, b: Side) -> Iterator[tuple[str, Sent, Sent, str, tuple[str, str]]]:
    """Each row's texts that the other side never sent. To take another route is no edit."""
    sent_a, sent_b = sent_by_row(a), sent_by_row(b)
    for part in PARTS:
        known_a, known_b = (
            {text for sent in side.values() for text in sent.texts[part]}
            for side in (sent_a, sent_b)
        )
        for row_id, after in sent_b.items():
            if before := sent_a.get(row_id):
                gone = [text for text in before.texts[part] if text not in known_b]
                new = [text for text in after.texts[part] if text not in known_a]
                # A message with no counterpart is a call that only one side made.
                texts = zip if part == MESSAGES else _padded
                for pair in texts(gone, new):
                    yield row_id, before, after, part, pair


def _padded(gone: list[str], new: list[str]) -> Iterable[tuple[str, str]]:
    return zip_longest(gone, new, fillvalue="")


def _is_data(edit: Edit, before: Sent, after: Sent) -> bool:
    """An edited input, or an earlier call's new result, changes a request but not its prompt."""
    removed, added = edit.removed.strip(), edit.added.strip()
    return edit.part in (SYSTEM, MESSAGES) and any(
        old != new and removed in old and added in new
        for old, new in ((before.input, after.input), (before.results, after.results))
    )


def _only(pieces: list[Piece], edits: list[Edit]) -> list[Piece]:
    """The diff with its other edits made, and so no longer marked."""
    wanted = {(edit.removed, edit.added) for edit in edits}
    shown: list[Piece] = []
    for piece in pieces:
        if not isinstance(piece, str) and tuple(piece) in wanted:
            shown.append(piece)
            continue
        text = piece if isinstance(piece, str) else piece[1]
        shown.append(f"{shown.pop()}{text}" if shown and isinstance(shown[-1], str) else text)
    return shown
