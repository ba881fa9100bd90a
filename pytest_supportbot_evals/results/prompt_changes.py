"""What changed in the prompts, tools and settings that the application sent."""

from __future__ import annotations

import json
from collections import defaultdict
from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.plain import as_text
from ..core.traffic import whole_text
from ..core.word_diff import excerpt, word_diff

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..core.changes import PromptChange
    from ..core.record import CaseResult
    from ..core.traffic import Message, Shared
    from ..core.word_diff import Piece
    from .comparison import Side
    from .pairing import Pair

SYSTEM, MESSAGES, TOOLS, SETTINGS = PARTS = "System prompt", "Messages", "Tools", "Settings"
CONTEXT = 110  # characters shown on each side of an edit


class Edit(NamedTuple):
    part: str
    removed: str
    added: str


class Sent(NamedTuple):
    """A row's distinct texts of each part, and the text in them that the row itself supplied."""

    texts: dict[str, list[str]]
    input: str
    results: str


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
    sent_a, sent_b = _sent_by_row(a), _sent_by_row(b)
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


def _sent_by_row(side: Side) -> dict[str, Sent]:
    texts: dict[str, str] = {}  # by key, so that rows share one copy
    firsts = {row_id: next(iter(repeats.values())) for row_id, repeats in side.rows.items()}
    found = {row_id: _sent(case, side.shared, texts) for row_id, case in firsts.items()}
    return {row_id: sent for row_id, sent in found.items() if any(sent.texts.values())}


def _sent(case: CaseResult, shared: Shared, known: dict[str, str]) -> Sent:
    def written(part: str, key: str) -> str:
        if key not in known:
            value: Any = shared.get(key)
            known[key] = _message_text(value, shared) if part == MESSAGES else _outline(value)
        return known[key]

    texts: dict[str, list[str]] = {part: [] for part in PARTS}
    results: list[object] = []
    passed_on = 0  # results that a later request could quote
    for span in case["spans"]:
        traffic = span.get("traffic")
        if not traffic or span["kind"] == "judge":
            continue
        if span["kind"] == "model":
            for part, key in ((TOOLS, traffic.get("tools")), (SETTINGS, traffic.get("settings"))):
                texts[part] += [written(part, key)] if key else []
        if span["kind"] == "model" and "follows" not in traffic:
            passed_on = len(results)
            # After the first call, the other roles hold the row's own history.
            roles = ("user",) if texts[MESSAGES] else ("user", "assistant", "tool")
            system: list[str] = []
            others: list[str] = []
            for each in traffic.get("messages", ()):
                message: Any = shared.get(each) if isinstance(each, str) else each
                if message and message["role"] in ("system", *roles):
                    text = (
                        written(MESSAGES, each)
                        if isinstance(each, str)
                        else _message_text(message, shared)
                    )
                    (system if message["role"] == "system" else others).append(text)
            texts[SYSTEM] += ["\n".join(system)] if system else []
            texts[MESSAGES].append("\n".join(others))
        results.append(traffic["reply"]["content"] if "reply" in traffic else traffic.get("result"))
    distinct = {part: list(dict.fromkeys(each)) for part, each in texts.items()}
    return Sent(distinct, _words(case["input"]), _words(results[:passed_on]))


def _message_text(message: Message, shared: Shared) -> str:
    text = whole_text(message, shared)
    if calls := message.get("tool_calls"):
        text += as_text(calls)
    return text if message["role"] == "system" else f"{message['role']}: {text}"


def _outline(value: object) -> str:
    """A line for each tool or setting, which keeps an edit next to its name."""
    if isinstance(value, dict):
        return "\n".join(f"{name}: {as_text(item)}" for name, item in value.items())
    return "\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def _words(value: object) -> str:
    """A value both as plain text and as JSON, as a prompt may quote it in either way."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return "\n".join([*map(_words, items), json.dumps(value)])
    return as_text(value)
