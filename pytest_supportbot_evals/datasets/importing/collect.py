"""Reads logs and traces into the spool as rows, and counts what gave none."""

from __future__ import annotations

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import DatasetError
from ...core.plain import plain
from ...core.redaction import map_strings
from ..load import id_from_input
from ..messages import objects, read_messages
from ..rows import LIST_KEYS, BadData, check_depth, listed
from .dialects import read_steps
from .dialects.plain import Paths, read_draft
from .draft import Draft
from .personal import Anonymiser
from .records import NOT_JSON, read_records
from .spool import Place, Spool
from .traces import Node, drafts

WRAPPERS = (
    *LIST_KEYS,
    *("trace", "traces", "observations", "batch", "runs", "post", "patch"),
    *("result", "results"),
)
PLAIN = "plain log"
NO_QUESTION = "no user message"
UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # left where a logger cut a text short


class Collector:
    def __init__(self, spool: Spool, paths: Paths, anonymiser: Anonymiser) -> None:
        self.spool, self.paths, self.anonymiser = spool, paths, anonymiser
        self.files: Sequence[Path] = ()
        self.position = 0
        self.found: Counter[int] = Counter()  # questions, by file
        self.answered = False
        self.dialects: dict[int, dict[str, None]] = {}
        self.first_keys: dict[int, list[str]] = {}
        self.skipped: Counter[str] = Counter()
        self.first_skipped: dict[str, Place] = {}

    def read(self, files: Sequence[Path], progress: Callable[[int], None]) -> None:
        self.files = files
        for number, path in enumerate(files):
            self.dialects[number] = {}
            try:
                for line, record in read_records(path, progress):
                    self.add_record(record, number, line)
            except BadData as problem:
                raise problem.within(str(path), "line") from None

    def add_record(self, record: Any, file: int, line: int) -> None:
        try:
            if record is NOT_JSON:
                self.skip("not JSON", self.place(file, line))
            elif not self.add(record, file, line):
                self.skip(self.nothing_found(), self.place(file, line))
        except (TypeError, ValueError, LookupError, AttributeError, RecursionError):
            self.skip("a field of an unexpected type", self.place(file, line))

    def add(self, record: Any, file: int, line: int) -> bool:
        if isinstance(record, dict):
            self.first_keys.setdefault(file, list(record))
            if not self.paths.input and not self.paths.output and (read := read_steps(record)):
                self.dialects[file][read[0]] = None
                for step in read[1]:
                    self.spool.add_step(step, self.place(file, line))
                return True
        is_wrapper = isinstance(record, list) and not _is_conversation(record)
        if not is_wrapper and (draft := read_draft(record, self.paths)):
            self.dialects[file][PLAIN] = None
            self.add_draft(draft, self.place(file, line))
            return True
        inner = _contents(record, self.paths)
        for item in inner:
            self.add_record(item, file, line)
        return bool(inner)

    def join_traces(self, progress: Callable[[int], None]) -> None:
        """`progress` is told how many more steps were read."""
        for trace in self.spool.traces():
            nodes, places, found = [], [], []
            try:
                for place, step, records in trace:
                    places.append(place)
                    nodes.append(Node(step, place.position))
                    progress(records)
                found = list(drafts(nodes))
                for draft in found:
                    self.add_draft(draft, min(places))
            except (TypeError, ValueError, LookupError, AttributeError, RecursionError):
                self.skip("a field of an unexpected type", min(places))
            else:
                if not found:
                    self.skip(f"a trace with {NO_QUESTION}", min(places))

    def add_draft(self, draft: Draft, place: Place) -> None:
        cells = draft.cells()
        try:
            check_depth(cells)
        except BadData:
            return self.skip("nested too deeply", place)
        text = json.dumps(cells, ensure_ascii=False)
        if not text.isascii() and HALF_CHARACTER.search(text):
            if UNDECODED_BYTE.search(text):
                return self.skip("not UTF-8", place)
            cells = map_strings(cells, lambda each: HALF_CHARACTER.sub("\ufffd", each))
        self.found[place.file] += 1
        self.answered |= draft.output is not None
        row_id = input_id(self.anonymiser.cleaned(cells["input"])[0])
        return self.spool.add_row(row_id, place.position, draft.completeness(), plain(cells))

    def place(self, file: int, line: int) -> Place:
        self.position += 1
        return Place(self.position, file, line)

    def skip(self, reason: str, place: Place) -> None:
        self.skipped[reason] += 1
        self.first_skipped[reason] = min(place, self.first_skipped.get(reason, place))

    def nothing_found(self) -> str:
        return f"nothing at `{self.paths.input}`" if self.paths.input else NO_QUESTION

    def skips(self) -> list[str]:
        return [
            f"Skipped {count:,}: {reason} (first at {self.files[place.file]}, line {place.line})."
            for reason, count in self.skipped.most_common()
            for place in [self.first_skipped[reason]]
        ]

    def refuse_if_empty(self) -> None:
        """One file with nothing in it is no error while another has rows: logs rotate."""
        keys = listed(next(iter(self.first_keys.values()), []))
        has = f"The first record has the keys {keys}." if keys else "It holds no JSON object."
        name = ", ".join(map(str, self.files))
        if self.found and self.paths.output and not self.answered:
            raise DatasetError(f"{name}: no record has a value at `{self.paths.output}`. {has}")
        if self.found:
            return
        if self.paths.input:
            cause = f"no record has a value at `{self.paths.input}`. {has}"
        elif self.spool.steps:
            cause = (
                "no trace holds a user message. Looked in gen_ai.input.messages, gen_ai.prompt.N, "
                "llm.input_messages, input.value, `input` and `inputs`. Most tracers record "
                "messages only if content capture is turned on."
            )
        else:
            cause = (
                "nothing to import. Looked for JSON or JSON Lines with OpenTelemetry or "
                "OpenInference spans, Langfuse observations, LangSmith runs, or keys such as "
                f"`question`, `input` and `messages`. {has} For another layout, give the paths, "
                "as in --input request.text --output reply.text."
            )
        raise DatasetError(" ".join([f"{name}: {cause}", *self.skips()]))


def input_id(value: Any) -> str:
    """Texts that differ only in white space, or in how an accent is encoded, are one input."""
    if isinstance(value, str):
        value = " ".join(unicodedata.normalize("NFC", value).split())
    return id_from_input(value)


def _is_conversation(items: list[Any]) -> bool:
    return all("role" in item for item in objects(items)) and any(read_messages(items, "user"))


def _contents(record: Any, paths: Paths) -> list[Any]:
    """The records inside a list, or inside a wrapper such as {"data": [...]}."""
    if not isinstance(record, dict):
        return record if isinstance(record, list) else []
    wrapped = (
        value
        for key, value in record.items()
        if key in WRAPPERS or any(read_draft(item, paths) for item in objects(value)[:10])
    )
    return [item for value in wrapped for item in objects(value) or objects([value])]
