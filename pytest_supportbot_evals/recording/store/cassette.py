"""A cassette file: the calls of one row, or of one judge in it, as readable JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from ...core.errors import StoredFileError
from ...core.files import damaged, digest, parse_versioned
from .layout import laid_out
from .packing import Entry as Entry
from .packing import Packer
from .parts import Parts
from .unpacking import Unpacker

FORMAT = 2
KINDS = ("model", "judge", "customer", "http", "function")
# What a provider makes up anew for each reply. The second form is inside a stream's lines.
ISSUED_ID = re.compile(r'"(?:id|call_id|responseId)\\?": ?\\?"([^"\\]{6,})')
QUOTED = re.compile(r'(?<=")[^"\\]{6,}')
CLOCK = re.compile(r'("(?:created|created_at|completed_at)\\?": ?)[\d.]+')
SUBSTANCE = ("kind", "request", "response", "ask_again", "graded_by", "missed", "unusable")

Timing = list[list[Any]]  # [name, start, seconds] of each span


class Cassette:
    """`about` says whose calls these are."""

    def __init__(
        self,
        calls: list[Entry],
        about: dict[str, Any] | None = None,
        timing: Timing | None = None,
        format: int = FORMAT,
    ) -> None:
        self.calls, self.about, self.timing, self.format = calls, about or {}, timing, format

    @classmethod
    def parse(
        cls, raw: bytes, path: str, parts: Parts | None, repair: Callable[[], str] = str
    ) -> Cassette:
        content = parse_versioned(raw, path, "cassette", FORMAT, repair)
        format, timing = content.pop("format"), content.pop("timing", None)
        calls = content.pop("calls", None)
        if not (isinstance(calls, list) and all(map(is_entry, calls)) and is_timing(timing or [])):
            raise misshapen(path, repair())
        if format == 1:
            migrate_format_1(calls, content.pop("missed_before_redaction", None), raw)
            return cls(calls, content, timing, format)
        unpacker = Unpacker(parts)
        try:
            for entry in calls:
                unpacker.add(entry)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise misshapen(path, repair()) from None
        return cls(calls, content, timing)

    def text(self, parts: Parts | None, row_input: str = "") -> str:
        """Puts what it shares with other cassettes into `parts`."""
        packer = Packer(parts, row_input)
        for entry in self.calls:
            packer.add(entry)
        content = {"format": FORMAT, **self.about, "calls": packer.packed}
        return laid_out(content | ({"timing": self.timing} if self.timing else {})) + "\n"


def migrate_format_1(calls: list[Entry], missed: Any, raw: bytes) -> None:
    """Format 1 has every call written out. It says of the whole row what each call now says."""
    if b"[redacted" not in raw:
        return
    for entry in calls:
        if "[redacted:" in json.dumps(entry.get("response")):
            entry["masks"] = True
        if "redacted" in entry and isinstance(missed, list) and missed:
            entry["missed"] = list(map(str, missed))


def substance(calls: Iterable[Entry]) -> list[str]:
    """Equal for two recordings of the same answers, whatever their ids, clocks and speed."""
    issued: dict[str, str] = {}
    texts = []
    for entry in calls:
        text = json.dumps([entry.get(key) for key in SUBSTANCE])
        if "model" in entry:
            for found in ISSUED_ID.findall(json.dumps(entry.get("response"))):
                issued.setdefault(found, f"id-{len(issued)}")
            text = CLOCK.sub(r"\1", text)
        texts.append(QUOTED.sub(lambda quoted: issued.get(quoted[0], quoted[0]), text))
    return sorted(texts)


def answer_id(entry: Entry) -> str:
    """The same for each copy of one recorded answer."""
    return digest(json.dumps([entry.get("response"), entry["seconds"]]))


def misshapen(path: str, repair: str) -> StoredFileError:
    return damaged(path, "cassette", "is damaged (a call is not in the expected shape)", repair)


def is_entry(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and entry.get("kind") in KINDS
        and isinstance(entry.get("request"), dict)
        and ("response" in entry or "abstained" in entry)
        and isinstance(entry.get("seconds"), (int, float))
        and isinstance(entry.get("table_cost", 0), (int, float))
        and isinstance(entry.get("recorded_on"), str)
    )


def is_timing(timing: Any) -> bool:
    return isinstance(timing, list) and all(
        isinstance(row, list) and [type(cell) for cell in row] == [str, float, float]
        for row in timing
    )
