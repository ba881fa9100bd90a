"""Numbers as JSON spells them, and as people type them in any locale."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable

JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,300})(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
TYPED_NUMBER = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d+)?([eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


def readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that fits: two for `1,234`, and none for `n/a`."""
    text = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    found = {}
    for mark, pattern in TYPED_NUMBER.items():
        if pattern.fullmatch(text) and re.match(r"[+-]?[.,]?\d", text):
            number = float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(mark, "."))
            if math.isfinite(number):
                found[mark] = number
    return found


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that a table's unambiguous numbers agree on."""
    found = (readings(cell) for cell in cells if "," in cell or "." in cell)
    marks = {mark for reading in found if len(reading) == 1 for mark in reading}
    return marks.pop() if len(marks) == 1 else None


def read_number(text: str, mark: str | None = None) -> float:
    """Raises ValueError with a phrase to follow the value. `1.234` alone is read as JSON does."""
    found = readings(text)
    if not found:
        raise ValueError("is not a number")
    if mark in found:
        return found[mark]
    if len(set(found.values())) > 1 and "," in text:
        raise ValueError(f"could be {found['.']:g} or {found[',']:g}")
    return next(iter(found.values()))
