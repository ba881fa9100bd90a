"""The cassette file: the calls of one row, as readable JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.errors import StoredFileError
from ..core.files import damaged, read_versioned

FORMAT = 1
KINDS = ("model", "judge", "customer", "http", "function")
# What a provider makes up anew for each reply. The second form is inside a stream's lines.
ISSUED_ID = re.compile(r'"(?:id|call_id|responseId)\\?": ?\\?"([^"\\]{6,})')
CLOCK = re.compile(r'("(?:created|created_at|completed_at)\\?": ?)[\d.]+')

Entry = dict[str, Any]
Timing = list[list[Any]]  # [name, start, seconds] of each span


class Cassette:
    def __init__(self, calls: list[Entry], timing: Timing | None = None) -> None:
        self.calls = calls
        self.timing = timing
        self.missed: list[str] = []  # kept only where replies were redacted

    @classmethod
    def read(cls, path: Path | str, repair: Callable[[], str]) -> Cassette:
        """A file that is not there is an empty cassette."""
        try:
            content = read_versioned(path, "cassette", FORMAT, repair)
        except FileNotFoundError:
            return cls([])
        except OSError as problem:
            cause = f"cannot be read ({problem.strerror})"
            raise damaged(path, "cassette", cause, repair()) from None
        calls, timing = content.get("calls"), content.get("timing")
        if not (isinstance(calls, list) and all(map(is_entry, calls)) and is_timing(timing or [])):
            raise misshapen(path, repair())
        cassette = cls(calls, timing)
        if isinstance(missed := content.get("missed_before_redaction"), list):
            cassette.missed = list(map(str, missed))
        return cassette

    def text(self, about: dict[str, Any]) -> str:
        content = {"format": FORMAT, **about, "calls": self.calls}
        if self.missed:
            content["missed_before_redaction"] = self.missed
        if self.timing:
            content["timing"] = self.timing
        return json.dumps(content, indent=1, ensure_ascii=False) + "\n"

    def substance(self) -> list[str]:
        """Equal for two recordings of the same answers, whatever their ids, clocks and speed."""
        issued: dict[str, str] = {}
        texts = []
        for entry in self.calls:
            kept = {key: entry.get(key) for key in ("kind", "request", "response", "ask_again")}
            text = json.dumps(kept, sort_keys=True)
            if "model" in entry:
                for found in ISSUED_ID.findall(json.dumps(entry.get("response"))):
                    issued.setdefault(found, f"id-{len(issued)}")
                text = CLOCK.sub(r"\1", text)
            for found, stand_in in issued.items():
                text = text.replace(found, stand_in)
            texts.append(text)
        return sorted(texts) + self.missed


def is_reusable(entry: Entry) -> bool:
    """By `record`, whose next live call may need what a service really gave: a token, say."""
    return "ask_again" not in entry and ("redacted" not in entry or "model" in entry)


def misshapen(path: Path | str, repair: str) -> StoredFileError:
    return damaged(path, "cassette", "is damaged (a call is not in the expected shape)", repair)


def is_entry(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and entry.get("kind") in KINDS
        and isinstance(entry.get("request"), dict)
        and ("response" in entry or "abstained" in entry)
        and isinstance(entry.get("seconds"), int | float)
        and isinstance(entry.get("table_cost", 0), int | float)
        and isinstance(entry.get("recorded_on"), str)
    )


def is_timing(timing: Any) -> bool:
    return isinstance(timing, list) and all(
        isinstance(row, list) and [type(cell) for cell in row] == [str, float, float]
        for row in timing
    )
