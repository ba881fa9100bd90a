"""`matches`: a regular expression, searched for in a reply."""

from __future__ import annotations

import re
import unicodedata
from math import prod
from typing import Any

from ..core.errors import ScoreError
from ..datasets.cells import is_absent
from .arguments import NO_REPLY, reply_text
from .excerpts import shown
from .panels import Line, Panel
from .reporting import Reporting
from .score import Score

MAX_SECONDS = 2
MAX_REPEATS = 100_000
REPEAT = re.compile(r"(\)?)\{0*([1-9]\d{0,9})\d*[,}]")
FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


def matches(text: Any, pattern: str | re.Pattern[str] | None) -> Score:
    """Passes if the pattern is found anywhere in the text. Letter case counts, unless `(?i)`."""
    source = _source(pattern)
    if (text := reply_text(text, "matches")) is None:
        return Score(False, NO_REPLY, "matches() was given None as the text.", expected=source)
    if not source.strip():
        return Score(True, output=text, vacuous="matches() was given no pattern")
    found = _search(source, text)
    missed = found is None
    return Score(
        not missed,
        f"no match for {shown(source, 60, quoted=False)}" if missed else None,
        f"The text is {shown(text, 1000)}" if missed else None,
        output=text,
        expected=source,
        evidence={"pattern": {"pattern": source, "match": found}},
    )


def _source(pattern: Any) -> str:
    if is_absent(pattern):
        return ""
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        flags = "".join(letter for letter, flag in FLAGS.items() if pattern.flags & flag)
        return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern
    if type(pattern) is int or isinstance(pattern, str):
        return str(pattern)
    raise ScoreError(
        f"matches() takes one regular expression, not {shown(pattern)}. A cell such as [123] is "
        "read as a JSON list: write it as (?:[123])."
    )


def _search(source: str, text: str) -> str | None:
    import regex  # unlike `re`, it can give up on a pattern that backtracks without end

    if _unrolled(source) > MAX_REPEATS:  # it writes each one out in memory, before any timeout
        message = f"{shown(source, quoted=False)} asks for more than {MAX_REPEATS:,} repeats."
        raise ScoreError(f"matches(): {message} Use a smaller count.", reason="invalid pattern")
    source, text = (unicodedata.normalize("NFC", each) for each in (source, text))
    try:
        # Its clock is the whole process's, so other threads are kept from running meanwhile.
        found = regex.search(source, text, timeout=MAX_SECONDS, concurrent=False)
    except regex.error as problem:
        message = f"{shown(source, quoted=False)} is not a regular expression: {problem}."
        raise ScoreError(f"matches(): {message}", reason="invalid pattern") from None
    except TimeoutError:
        raise ScoreError(
            f"matches() gave up on {shown(source, quoted=False)} after {MAX_SECONDS} seconds. "
            "Avoid a repeat inside a repeat, such as (\\w+ ?)+.",
            reason="pattern too slow",
        ) from None
    return found[0] if found else None


def _unrolled(source: str) -> int:
    """An upper bound, which takes every repeated group to be inside the others."""
    repeats = REPEAT.findall(source)
    longest = max((int(count) for group, count in repeats if not group), default=1)
    return longest * prod(int(count) for group, count in repeats if group)


def _panel(evidence: dict[str, Any]) -> Panel:
    pattern, found = evidence["pattern"], evidence["match"]
    line = Line([pattern, "no match"], "bad") if found is None else Line([pattern, found], "good")
    return Panel("Regular expression", ["Pattern", "First match"], [line])


REPORTING = Reporting("pattern", _panel)
