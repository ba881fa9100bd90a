"""Seeing through the encodings that traffic and tracebacks put on text."""

from __future__ import annotations

import re
from base64 import b64decode, b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

HEX = "[0-9a-fA-F]"
BYTE_PREFIX = r"(?:%|\\x)"
ESCAPE = re.compile(
    rf"""
      \\u[dD][89abAB]{HEX}{{2}}\\u{HEX}{{4}} | \\u{HEX}{{4}} | \\U000{HEX}{{5}} | \\[bfnrt"'/\\]
    | {BYTE_PREFIX}[c-fC-F]{HEX}(?:{BYTE_PREFIX}[89abAB]{HEX}){{1,3}} | {BYTE_PREFIX}{HEX}{{2}}
    | =[C-F][0-9A-F](?:=[89AB][0-9A-F]){{1,3}} | =3D | =0[AD]   # quoted-printable, in e-mail
    | &(?:\#\d{{1,7}}|\#[xX]{HEX}{{1,6}}|[a-zA-Z]{{2,8}});
    | \x1b\[[\d;]*m                                       # a colour
    | '\nE?[ +-]*'                                        # where pytest wraps a long string
    """,
    re.VERBOSE,
)
SOFT_BREAK = re.compile(r"=\r?\n")  # where e-mail wraps a line, which may be inside an escape
MAY_ESCAPE = ("\\", "%", "=", "&", "\x1b", "'\n")
BACKSLASHED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
# An escape is matched too, so that the `n` of `\n` is not read as the start of a run.
BASE64 = re.compile(r"\\.|((?:(?:[\w+/]{76}\r?\n)+[\w+/]{2,}|[\w+/-]{12,})={0,2})", re.ASCII)
LONG_BASE64 = re.compile(r"(?<![\w+/-])[\w+/-]{1024,}", re.ASCII)
KEPT_OF_BINARY = 128
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")

Edit = tuple[int, int, str]  # start, end, and the text that takes their place


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for start, end, new in edits:
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]


class Decoded:
    """Text with some edits made, which can say where each position was in the original."""

    def __init__(self, original: str, edits: list[Edit]) -> None:
        self.text, self.edits = splice(original, edits), edits
        self.ends: list[int] = []  # of each edit, in the new text
        shift = 0
        for start, end, new in edits:
            shift += len(new) - (end - start)
            self.ends.append(end + shift)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return self.original(start), self.original(end - 1, last=True)

    def original(self, at: int, *, last: bool = False) -> int:
        """Where the character at this position began in the original, or with `last`, ended."""
        before = bisect_right(self.ends, at)
        if before < len(self.edits) and at >= self.ends[before] - len(self.edits[before][2]):
            return self.edits[before][1] if last else self.edits[before][0]
        return at + last + (self.edits[before - 1][1] - self.ends[before - 1] if before else 0)

    def edit_around(self, position: int) -> Edit | None:
        """The edit that a position of the original text would cut in two."""
        before = bisect_left(self.edits, (position,))
        return self.edits[before - 1] if before and position < self.edits[before - 1][1] else None


def unescaped(text: str) -> Decoded | None:
    """One layer of escapes taken off, if there is one."""
    if not any(mark in text for mark in MAY_ESCAPE):
        return None
    escapes = SOFT_BREAK if SOFT_BREAK.search(text) else ESCAPE
    found = ((match, meaning(match[0])) for match in escapes.finditer(text))
    edits = [(*match.span(), new) for match, new in found if new != match[0]]
    return Decoded(text, edits) if edits else None


def meaning(escape: str) -> str:
    if escape[0] in "\x1b'" or escape[-1] == "\n":
        return ""
    if escape[0] == "&":
        from html import unescape

        return unescape(escape)
    if escape[:2] in ("\\u", "\\U"):
        halves = escape.encode().decode("unicode_escape")
        return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if len(escape) == 2:
        return BACKSLASHED.get(escape[1], escape[1])
    return as_text(bytes.fromhex(re.sub(r"\\x|[%=]", "", escape)))[0]


def as_text(content: bytes) -> tuple[str, str]:
    """The text and its encoding. What is not UTF-8 is read as Latin-1, which takes any bytes."""
    try:
        return content.decode(), "utf-8"
    except UnicodeDecodeError:
        return content.decode("latin-1"), "latin-1"


def without_binary(text: str) -> Decoded | None:
    """The text less the middle of each image or embedding, where a match could only be chance."""
    if len(text) < 1024:
        return None
    edits = [
        (run.start() + KEPT_OF_BINARY, run.end() - KEPT_OF_BINARY, "")
        for run in LONG_BASE64.finditer(text)
        if sum(map(run[0].count, "+/-_")) < len(run[0]) / 12  # or these are words, joined
    ]
    return Decoded(text, edits) if edits else None


class EncodedText(NamedTuple):
    """A run of base64 that holds text, such as an e-mail's body or a token's claims."""

    start: int
    end: int
    text: str
    encode: Callable[[str], str]


def base64_texts(text: str) -> list[EncodedText]:
    found = []
    for match in BASE64.finditer(text):
        run = match[1]
        if run and not run[1:].islower() and (held := text_in_base64(run)):
            found.append(EncodedText(*match.span(), held[0], encoder_like(run, held[1])))
    return found


def text_in_base64(run: str) -> tuple[str, str] | None:
    try:
        if len(run) > 256 and not text_in_base64(run[:64]):  # spares decoding a whole image
            return None
        held = as_text(b64decode(run.replace("-", "+").replace("_", "/") + "=="))
    except ValueError:
        return None
    return None if CONTROL.search(held[0]) else held


def encoder_like(run: str, encoding: str) -> Callable[[str], str]:
    def encode(text: str) -> str:
        alphabet = b"+/" if "+" in run or "/" in run else b"-_" if {*"-_"} & {*run} else None
        encoded = b64encode(text.encode(encoding, "replace"), alphabet).decode()
        unpadded = len("".join(run.split())) % 4 and "=" not in run
        return encoded.rstrip("=") if unpadded else encoded

    return encode
