"""What single cells mean: an id, tags, or JSON inside a spreadsheet."""

from __future__ import annotations

import math
import re
import unicodedata
from functools import lru_cache
from typing import Any

from .json_rows import DECODER
from .rows import BadData, shortened, too_deep

TAG_SEPARATOR = re.compile(r"[,;，；、\n]")
STARTS_LIKE_JSON = re.compile(r"\s*[\[{]")
MEANT_AS_JSON = re.compile(r"""\s*(\[\s*)*[\[{]\s*["'“”„‘]""")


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


def read_tags(value: Any) -> tuple[str, ...]:
    if is_absent(value):
        return ()
    if isinstance(value, str):
        return _split_tags(value)
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    parts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(part, str | int | float) for part in parts):
        raise BadData(f"the tags are `{shortened(str(value))}`. Make them text or a list of texts.")
    return _split_tags(",".join(map(str, parts)))


@lru_cache(maxsize=1024)
def _split_tags(text: str) -> tuple[str, ...]:
    parts = TAG_SEPARATOR.split(unicodedata.normalize("NFC", text).lower())
    return tuple(dict.fromkeys(tag for part in parts if (tag := part.strip(" \t\xa0\u3000[]"))))


def read_cell(column: str, text: str, *, graded: bool) -> Any:
    """Text, unless it is a JSON object or array. Broken JSON is refused where it is `graded`."""
    if not STARTS_LIKE_JSON.match(text):
        return text
    try:
        return DECODER.decode(text.strip())
    except RecursionError:
        raise too_deep() from None
    except (ValueError, BadData) as problem:
        if graded and MEANT_AS_JSON.match(text):
            raise BadData(
                f"`{column}` looks like JSON but is not valid ({problem}). Use straight double "
                "quotes and close every bracket, or give a `schema` that makes the column text."
            ) from None
        return text
