"""What single cells mean: an id, or JSON inside a spreadsheet."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .json_rows import DECODER
from .literals import read_literal
from .rows import BadData, shortened, too_deep

STARTS_LIKE_JSON = re.compile(r"\s*[\[{]")
# After the brackets: a quote, or what Python prints, such as `1 2 3`, `array(` or `0: x`.
MEANT_AS_JSON = re.compile(
    r"""\s*(\[\s*)*[\[{]\s*(["'“”„‘]|(-?[\d.]+\s+)+-?[\d.]+\s*\]|[\w.]+\(|\d+: )"""
)
LIKE_A_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")


def is_absent(value: Any) -> bool:
    """pandas writes NaN where a value is missing."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def read_id(value: Any) -> str:
    """Empty if the row has none. An id of 7, 7.0 or "7" is "7"."""
    if is_absent(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, dict | list):
        raise BadData(f"the id is `{shortened(str(value))}`. Make it text or a number.")
    return unicodedata.normalize("NFC", str(value)).strip()


def read_cell(column: str, text: str, *, strict: bool) -> Any:
    """Text, unless it is a list or an object, as JSON or as pandas writes it."""
    if not STARTS_LIKE_JSON.match(text):
        return text
    try:
        return DECODER.decode(text.strip())
    except RecursionError:
        raise too_deep() from None
    except (ValueError, BadData) as problem:
        if isinstance(problem, ValueError):
            with suppress(ValueError):
                return read_literal(text)
        if strict and MEANT_AS_JSON.match(text):
            raise BadData(
                f"`{column}` looks like JSON but is not valid ({problem}). Use straight double "
                "quotes and close every bracket. From pandas, write the column with json.dumps. "
                "To keep it as text, give a `schema` that makes the column `str`."
            ) from None
        return text


def holds_structures(cells: Iterable[str]) -> bool:
    """Whether a column is one of lists or objects, so that a cell left as text is a fault."""
    filled = []
    for text in filter(str.strip, cells):
        if not STARTS_LIKE_JSON.match(text):
            return False
        filled.append(text)
    return any(read_cell("", text, strict=False) is not text for text in filled)


def guarded(text: str) -> str:
    """A spreadsheet program runs a CSV cell that starts like a formula, but not after a quote."""
    return f"'{text}" if LIKE_A_FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if LIKE_A_FORMULA.match(text) else text
