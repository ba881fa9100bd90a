"""Sharing out the page's room among the rows, so that 10,000 of them can still be sent on."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from ...core.traffic import keys_in
from .sizes import LIMITS, Limit, encode, fair_room, shorten, size, to_json

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ...core.record import RunRecord

ALL_ROWS_BYTES = 12_000_000
ONE_ROW_BYTES = 600_000
LEAST_CALL_BYTES = 200  # with less room for each call, no cut of its messages would fit
SHARED_BYTES = 3_000_000
FAILURE_SHARE = 4  # a case that did not pass may take this many times the room of one that did
ALWAYS_SHOWN = ("input", "expected", "output")
TEXT_DETAILS = ("reasons", "missDetails", "detail", "traceback", "conversation", "outputs")
LISTED_DETAILS = ("panels", "verdicts", "spans")
Row = dict[str, Any]
Shape = tuple[str, ...]  # the names of a row's fields


class RowEncoder:
    """Writes a row as a list: the number of its shape, and then its values."""

    def __init__(self) -> None:
        self.shapes: dict[Shape, int] = {}

    def __call__(self, row: Row) -> str:
        return encode([self.shapes.setdefault(tuple(row), len(self.shapes)), *row.values()])


def fitted_rows(rows: Callable[[], Iterable[Row]]) -> tuple[list[str], list[Shape]]:
    """Each row as JSON. They are made twice if need be, as to hold them all would take more."""
    write = RowEncoder()
    texts: list[str] = []
    sizes, shares, room_used = [], [], 0
    for row in rows():
        text = write(row)
        sizes.append(min(size(text), ONE_ROW_BYTES))
        shares.append(_share(row["outcome"]))
        # A short row can hold nothing that needs a cut, which spares a walk through it.
        is_final = len(text) <= LIMITS[0].characters and room_used <= ALL_ROWS_BYTES
        texts.append(text if is_final else "")
        room_used += sizes[-1]
    room = fair_room(ALL_ROWS_BYTES, sizes, shares)
    if room_used > ALL_ROWS_BYTES or "" in texts:
        for place, row in enumerate(rows()):
            own_room = min(room * shares[place], ONE_ROW_BYTES)
            if sizes[place] <= min(own_room, LIMITS[0].characters):
                texts[place] = texts[place] or write(row)
                continue
            for smaller in _ever_smaller(row, own_room):
                texts[place] = write(smaller)
                if size(texts[place]) <= own_room:
                    break
    return texts, list(write.shapes)


def _share(outcome: str) -> int:
    return 1 if outcome == "pass" else FAILURE_SHARE


def _ever_smaller(row: Row, room: float) -> Iterator[Row]:
    """First long texts are cut, then what the calls sent is left out, and at last every detail."""
    spans = row.get("spans", [])
    if len(spans) * LEAST_CALL_BYTES < room:
        # With a limit above the room, one long text would be enough to overflow it.
        for limit in [each for each in LIMITS if each.characters < room] or LIMITS[-1:]:
            yield _cut(row, limit)
    timings = {"spans": [[*span[:-1], {}] for span in spans]} if spans else {}
    yield (cut := _cut(row | timings, LIMITS[-1]) | {"trimmed": True})
    bare = {name: value for name, value in cut.items() if name not in TEXT_DETAILS + LISTED_DETAILS}
    for name in ALWAYS_SHOWN:
        if isinstance(row[name], list | dict):
            bare[name] = shorten(to_json(row[name]), LIMITS[-1])
    yield bare


def _cut(row: Row, limit: Limit) -> Row:
    """The lists that scripts draw from keep their shape: only the text in them is cut."""
    cut = row | {
        name: shorten(row[name], limit) for name in ALWAYS_SHOWN + TEXT_DETAILS if name in row
    }
    for name in ("tags", *LISTED_DETAILS):
        if name in row:
            cut[name] = [_cut_text(item, limit) for item in row[name][: max(limit.items, 12)]]
            if len(cut[name]) < len(row[name]):
                cut["trimmed"] = True
    return cut


def _cut_text(value: Any, limit: Limit) -> Any:
    if isinstance(value, list):
        return [_cut_text(item, limit) for item in value]
    if not isinstance(value, dict):
        return shorten(value, limit)
    free = ("input", "output", "context", "arguments", "result", "attributes")
    return {
        key: (shorten if key in free else _cut_text)(item, limit) for key, item in value.items()
    }


def fitted_prompts(record: RunRecord) -> dict[str, Any]:
    """If the prompts do not all fit, those stay that the most rows need."""
    shared = record["shared"]
    sizes = {key: size(to_json(value)) + len(key) for key, value in shared.items()}
    if sum(sizes.values()) <= SHARED_BYTES:
        return shared
    uses: Counter[str] = Counter()
    for case in record["cases"]:
        keys = {key for span in case["spans"] for key in keys_in(span.get("traffic", {}), shared)}
        uses.update(dict.fromkeys(keys & shared.keys(), _share(case["outcome"])))
    kept, room = {}, SHARED_BYTES
    for key, _ in uses.most_common():
        if sizes[key] <= room:
            kept[key], room = shared[key], room - sizes[key]
    return kept
