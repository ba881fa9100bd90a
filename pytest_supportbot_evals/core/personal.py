"""Finding the values that `eval_redact` lists, however the text around them is encoded."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .escapes import Decoded, EncodedText, base64_texts, splice, unescaped, without_binary

MASK = "[redacted]"
ANY_MASK = re.compile(r"\[redacted(?::([^\[\]\n]+))?\]")
MOST_LAYERS = 8
LONGEST_REMEMBERED = 50_000
# A pattern that opens with a run of one class, as an e-mail address does.
OPENING_RUN = re.compile(
    r"""
    (?!.*(?:\)\{|\\\d|\(\?P=))   # where a run begins matters to a counted group or a back reference
    (?P<flags>\(\?[a-z]+\))? (?:\\b)? (?P<groups>(?:\((?:\?:|\?P<\w+>)?)*) (?:\\b)?
    (?P<rest>(?P<run>\[(?:\\.|[^\\\]])+\]|\\[wdS]) (?:\+|\{[1-9]\d*,\}) .*)
    """,
    re.DOTALL | re.VERBOSE,
)


class Found(NamedTuple):
    start: int
    end: int
    value: str  # decoded


def same_shape(value: str) -> str:
    """A stand-in that keeps the value's length and punctuation, and none of its content."""
    return "".join(
        "7" if c.isdigit() else "Q" if c.isupper() else "q" if c.isalpha() else c for c in value
    )


class Pattern:
    """`[\\w.]+@…` is tried from each letter of a word, so its time grows with the square of the
    word's length. A copy that is tried only where such a run begins finds the place first.
    """

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.pattern = pattern
        self.locators: list[re.Pattern[str]] = []
        if opening := OPENING_RUN.fullmatch(pattern.pattern):
            flags, groups, rest, run = opening.groups("")
            guards = ("", f"(?<!{run})")
            self.locators = [re.compile(flags + groups + guard + rest) for guard in guards]

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        if not self.locators:
            yield from self.pattern.finditer(text)
            return
        (here, further_on), at = self.locators, 0
        while at < len(text) and (place := here.match(text, at) or further_on.search(text, at)):
            if not (match := self.pattern.search(text, place.start())):
                return
            yield match
            at = max(match.end(), at + 1)


class PersonalData:
    """False if there is no pattern."""

    def __init__(self, patterns: Sequence[re.Pattern[str]]) -> None:
        self.patterns = [Pattern(pattern) for pattern in patterns]
        self.stand_ins: set[str] = set()
        # A prompt comes again in every call, and a reply in every output.
        self.scan_once = lru_cache(2048)(self.scan)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def add_stand_in(self, stand_in: str) -> None:
        """A replay hands this to the application, which may send it on in place of the value."""
        whole = [Found(0, len(stand_in), stand_in)]
        if len(stand_in) > 3 and stand_in not in self.stand_ins and self.find(stand_in) != whole:
            self.stand_ins.add(stand_in)
            self.patterns.append(Pattern(re.compile(rf"(?<!\w){re.escape(stand_in)}(?!\w)")))
            self.scan_once.cache_clear()

    def rewrite(self, text: str, replace: Callable[[Found], str]) -> str:
        """`replace` is also given the masks that the text already has."""
        found, encoded = (self.scan_once if len(text) < LONGEST_REMEMBERED else self.scan)(text)
        if not (found or encoded):
            return text
        edits = [(each.start, each.end, replace(each)) for each in found]
        edits += [(r.start, r.end, r.encode(self.rewrite(r.text, replace))) for r in encoded]
        return splice(text, sorted(edits))

    def scan(self, text: str) -> tuple[list[Found], list[EncodedText]]:
        """The values, and the runs of base64 that hold more."""
        found, encoded = self.find(text), self.in_base64(text)
        # A run that is itself escaped, as in a URL, cannot be written back and is masked whole.
        ends = {run.start: run.end for run in encoded}
        for start, end in self.escaped_runs(text, MOST_LAYERS):
            if start not in ends or not (ends[start] == end or text[ends[start] - 1] == "="):
                found.append(Found(start, end, text[start:end]))
        found = joined(found)
        return found, [run for run in encoded if not overlaps(run.start, run.end, found)]

    def in_base64(self, text: str) -> list[EncodedText]:
        return [run for run in base64_texts(text) if any(self.scan(run.text))]

    def escaped_runs(self, text: str, layers: int) -> list[tuple[int, int]]:
        if not (layers and (decoded := unescaped(text))):
            return []
        spans = [run[:2] for run in self.in_base64(decoded.text)]
        spans += self.escaped_runs(decoded.text, layers - 1)
        return [decoded.original_span(*span) for span in spans]

    def find(self, text: str) -> list[Found]:
        if shorter := without_binary(text):
            return in_original(self.at_every_layer(shorter.text, MOST_LAYERS), shorter)
        return self.at_every_layer(text, MOST_LAYERS)

    def at_every_layer(self, text: str, layers: int) -> list[Found]:
        found = self.as_written(text)
        if "+" in text and "=" in text:  # in a query, a plus is a space
            found = joined(found + self.at_every_layer(text.replace("+", " "), layers))
        if not (layers and (decoded := unescaped(text))):
            return found
        deeper = in_original(self.at_every_layer(decoded.text, layers - 1), decoded)
        return joined(deeper + [each for each in found if stands(each, decoded, deeper)])

    def as_written(self, text: str) -> list[Found]:
        matches = list(ANY_MASK.finditer(text)) if "[redacted" in text else []
        if matches:  # the shape inside a mask is no value
            text = ANY_MASK.sub(lambda mask: f"[{'redacted':-<{len(mask[0]) - 2}}]", text)
        matches += [match for pattern in self.patterns for match in pattern.matches(text)]
        return joined([Found(*match.span(), match[0]) for match in matches if match[0]])


def in_original(found: list[Found], decoded: Decoded) -> list[Found]:
    return [Found(*decoded.original_span(start, end), value) for start, end, value in found]


def stands(match: Found, decoded: Decoded, deeper: list[Found]) -> bool:
    """A match may be a misreading: `njane@…` after a backslash, or the 2019 of `\\u2019`."""
    first, last = decoded.edit_around(match.start), decoded.edit_around(match.end)
    if first and match.end <= first[1]:
        return False
    return not ((first or last) and overlaps(match.start, match.end, deeper))


def overlaps(start: int, end: int, found: list[Found]) -> bool:
    before = bisect_left(found, (end,))
    return before > 0 and found[before - 1].end > start


def joined(found: list[Found]) -> list[Found]:
    """In order, with those that overlap made one. Of two for the same place the first counts."""
    result: list[Found] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not result or each.start >= result[-1].end:
            result.append(each)
        elif each.end > result[-1].end:
            start, end, value = result[-1]
            result[-1] = Found(start, each.end, value + each.value[end - each.start :])
    return result
