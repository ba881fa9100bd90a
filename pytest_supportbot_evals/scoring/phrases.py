"""`contains` and `excludes`: what a reply must say, and what it must not."""

from __future__ import annotations

import re
import unicodedata
from itertools import chain
from typing import Any, TypedDict

from ..core.errors import ScoreError
from ..core.plain import as_text
from ..datasets.cells import is_absent
from .alternatives import KEY, is_one_of
from .arguments import NO_REPLY, items_in, reply_text
from .equality import is_number, simplified
from .excerpts import shown
from .panels import Line, Panel
from .reporting import Reporting
from .score import Score

LONGEST_IN_REASON = 60
EMPHASIS = re.compile(r"(\*{1,3}|`)([^\s*`][^*`]*+)\1")
# Soft hyphens, zero-width and direction marks, emoji variation selectors and Arabic's tatweel.
INVISIBLE = re.compile(
    "[\xad\u061c\u0640\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
LOOK_ALIKES = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´", "'") | dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)


class Sought(TypedDict):
    phrase: str
    wanted: bool
    found: bool


def contains(text: Any, phrases: Any) -> Score:
    """Passes if the text has every phrase. A number is not found inside a longer number."""
    return _score(text, phrases, "contains", wanted=True)


def excludes(text: Any, phrases: Any) -> Score:
    """Passes if the text has none of the phrases, not even inside a longer word."""
    return _score(text, phrases, "excludes", wanted=False)


def folded(text: str) -> str:
    """Without the differences that a reader would not count as other words."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", INVISIBLE.sub("", text).translate(LOOK_ALIKES))
        # Turkish has a dotted and a dotless i, whose capitals casefold() takes for English.
        text = text.casefold().replace("i\N{COMBINING DOT ABOVE}", "i").replace("ı", "i")
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _score(reply: Any, phrases: Any, scorer: str, *, wanted: bool) -> Score:
    items = items_in(phrases, f"The second argument of {scorer}()")
    groups = [group for item in items if (group := _wordings(item, scorer))]
    if (text := reply_text(reply, scorer)) is None:
        return Score(False, NO_REPLY, f"{scorer}() was given None as the text.", expected=phrases)
    if not groups:
        return Score(True, output=text, vacuous=f"{scorer}() was given no phrases")
    whole = folded(text)
    readings = {whole, EMPHASIS.sub(r"\2", whole)}  # "a **full** refund" says "full refund"
    sought: list[Sought] = []
    reasons = []
    for group in groups if wanted else [[phrase] for phrase in chain(*groups)]:
        found = any(_has(each, folded(p), whole_numbers=wanted) for p in group for each in readings)
        if found != wanted:
            quoted = " or ".join(shown(phrase, LONGEST_IN_REASON) for phrase in group)
            reasons.append(f"missing {quoted}" if wanted else f"said {quoted}")
        if wanted or found:  # a long list of banned words is not repeated in every row
            sought.append({"phrase": " or ".join(group), "wanted": wanted, "found": found})
    return Score(
        not reasons,
        reasons[0] if reasons else None,
        "\n".join([*reasons[1:], f"The text is {shown(text, 1000)}"]) if reasons else None,
        output=text,
        expected=phrases,
        also=reasons[1:],
        evidence={"phrases": sought} if sought else None,
    )


def _wordings(item: Any, scorer: str) -> list[str]:
    """The phrase, or those of a `one_of`. Blank ones would be found everywhere, and are dropped."""
    if is_one_of(item):
        return [each for option in items_in(item[KEY], KEY) for each in _wordings(option, scorer)]
    if is_absent(value := simplified(item)):
        return []
    if not (isinstance(value, str | bool) or is_number(value)):
        raise ScoreError(
            f"{scorer}() takes a phrase or a list of phrases, and {shown(item)} is not a phrase. "
            "For alternatives use one_of([...]). To look for JSON as text, put the text in a list."
        )
    phrase = f"{value:.15g}" if isinstance(value, float) else as_text(value)
    return [phrase] if folded(phrase) else []


def _has(text: str, phrase: str, *, whole_numbers: bool) -> bool:
    if phrase not in text or not whole_numbers:
        return phrase in text
    before = r"(?<!\d)" if phrase[0].isdecimal() else ""
    after = r"(?!\d)" if phrase[-1].isdecimal() else ""
    return not (before or after) or bool(re.search(before + re.escape(phrase) + after, text))


def _panel(sought: list[Sought]) -> Panel:
    lines = [
        Line(
            [each["phrase"], "found" if each["found"] else "missing"],
            "good" if each["found"] == each["wanted"] else "bad",
        )
        for each in sought
    ]
    return Panel("Must say" if sought[0]["wanted"] else "Must not say", ["Phrase", "Result"], lines)


REPORTING = Reporting("phrases", _panel)
