"""A row's tags. `critical` and `draft` change its grading, so no spelling of them is missed."""

from __future__ import annotations

import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from .cells import is_absent
from .rows import BadData, shortened

MEANINGFUL = ("critical", "draft")
SEPARATOR = re.compile(r"[,;，；、\n]")
OTHER_SEPARATOR = re.compile(r"[|/+&。]|\.\s")  # only where they set a meaningful tag apart
WORD = re.compile(r"[^\W_]+")


def read_tags(value: Any) -> tuple[str, ...]:
    if is_absent(value):
        return ()
    if isinstance(value, str):
        return _split(value)
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    parts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(part, str | int | float) for part in parts):
        raise BadData(f"the tags are `{shortened(str(value))}`. Make them text or a list of texts.")
    return _split(",".join(map(str, parts)))


@lru_cache(maxsize=1024)
def _split(text: str) -> tuple[str, ...]:
    tags = []
    for part in SEPARATOR.split(unicodedata.normalize("NFC", text).lower()):
        pieces = [_tag(piece) for piece in OTHER_SEPARATOR.split(part)]
        tags += pieces if set(pieces) & set(MEANINGFUL) else [_tag(part)]
    return tuple(dict.fromkeys(filter(None, tags)))


def _tag(text: str) -> str:
    letters = unicodedata.normalize("NFKC", text).lower()
    letters = "".join(c for c in letters if unicodedata.category(c) not in ("Cf", "Mn"))
    words: list[str] = WORD.findall(letters)
    if len(words) == 1 and words[0] in MEANINGFUL:
        return words[0]
    tag = text.strip().strip("[]").strip()
    among_words = "critical" in letters.strip("[]\"' .").split() and not {"not", "non"} & set(words)
    if among_words or (len(words) == 1 and _is_misspelt(words[0])):
        raise BadData(
            f"the tag `{shortened(tag)}` is not `critical`, but is close to it. Write `critical` "
            "as a tag of its own, between commas. If you mean another tag, rename it."
        )
    return tag


def _is_misspelt(word: str) -> bool:
    return len(word) < 10 and bool(get_close_matches(word, ["critical"], cutoff=0.87))
