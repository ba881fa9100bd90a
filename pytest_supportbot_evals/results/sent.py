"""The prompts, tools and settings that the application sent in each row, as text to compare."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.plain import as_text
from ..core.traffic import whole_text

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.record import CaseResult
    from ..core.traffic import Message, Shared, Traffic
    from .comparison import Side

SYSTEM, MESSAGES, TOOLS, SETTINGS = PARTS = "System prompt", "Messages", "Tools", "Settings"


class Sent(NamedTuple):
    """A row's distinct texts of each part, and the text in them that the row itself supplied."""

    texts: dict[str, list[str]]
    input: str
    results: str


def sent_by_row(side: Side) -> dict[str, Sent]:
    """Of each row's first repeat. Rows that called no model are left out."""
    writer = Writer(side.shared)
    found = {row: writer.sent(next(iter(cases.values()))) for row, cases in side.rows.items()}
    return {row: sent for row, sent in found.items() if any(sent.texts.values())}


class Writer:
    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.written: dict[str, str] = {}  # by key, so that rows share one copy

    def sent(self, case: CaseResult) -> Sent:
        texts: dict[str, list[str]] = {part: [] for part in PARTS}
        results: list[object] = []
        passed_on = 0  # how many of the results a later prompt could quote
        for span in case["spans"]:
            if not (traffic := span.get("traffic")) or span["kind"] == "judge":
                continue
            if span["kind"] == "model":
                passed_on = passed_on if "follows" in traffic else len(results)
                for part, text in self.parts(traffic, is_first=not texts[MESSAGES]).items():
                    if text and text not in texts[part]:
                        texts[part].append(text)
            reply = traffic.get("reply")
            results.append(reply["content"] if reply else traffic.get("result"))
        return Sent(texts, _words(case["input"]), _words(results[:passed_on]))

    def parts(self, traffic: Traffic, *, is_first: bool) -> dict[str, str]:
        """A conversation's later turns are no prompt. Only a first call has example answers."""
        opening = [] if "follows" in traffic else traffic.get("messages", [])
        roles = ("user", "assistant", "tool") if is_first else ("user",)
        return {
            SYSTEM: self.messages(opening, ("system",)),
            MESSAGES: self.messages(opening, roles),
            TOOLS: self.by_key(traffic.get("tools"), _outline),
            SETTINGS: self.by_key(traffic.get("settings"), _outline),
        }

    def messages(self, sent: list[Any], roles: tuple[str, ...]) -> str:
        texts = []
        for each in sent:
            is_key = isinstance(each, str)
            if (self.shared.get(each, {}) if is_key else each).get("role") in roles:
                texts.append(self.by_key(each, self.message) if is_key else self.message(each))
        return "\n".join(texts)

    def message(self, message: Message) -> str:
        text = whole_text(message, self.shared)
        if calls := message.get("tool_calls"):
            text += as_text(calls)
        return text if message["role"] == "system" else f"{message['role']}: {text}"

    def by_key(self, key: str | None, write: Callable[[Any], str]) -> str:
        if key is None or key not in self.shared:
            return ""
        if key not in self.written:
            self.written[key] = write(self.shared[key])
        return self.written[key]


def _outline(value: Any) -> str:
    """A line for each tool or setting, which keeps an edit next to its name."""
    if isinstance(value, dict):
        return "\n".join(f"{name}: {as_text(item)}" for name, item in value.items())
    return "\n".join(map(as_text, value))


def _words(value: object) -> str:
    """A value both as plain text and as JSON, as a prompt may quote it in either way."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return "\n".join([*map(_words, items), json.dumps(value)])
    return as_text(value)
