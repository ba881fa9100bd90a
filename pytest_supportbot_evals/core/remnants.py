"""What is left of a personal value once pytest, or a message, has cut the text around it."""

from __future__ import annotations

import re

from .escapes import splice
from .personal import MASK, Found, joined

LONGEST = 64
# Beside an ellipsis there was a cut. At a quote or the edge of a line there may have been one.
CUT = re.compile(r"(\.\.\.|…)|['\"]|^E?[ +-]*|$", re.MULTILINE)
SHORTEST_AT_ELLIPSIS, SHORTEST_AT_EDGE = 3, 7


class Remnants:
    def __init__(self) -> None:
        self.heads: set[str] = set()
        self.tails: set[str] = set()

    def learn(self, value: str) -> None:
        for spelling in {value, ascii(value)[1:-1]}:
            for length in range(SHORTEST_AT_ELLIPSIS, min(len(spelling), LONGEST + 1)):
                self.heads.add(spelling[:length])
                self.tails.add(spelling[-length:])

    def masked(self, text: str) -> str:
        if not self.heads:
            return text
        found = []
        for cut in CUT.finditer(text):
            start, end = cut.span()
            lengths = range(LONGEST, (SHORTEST_AT_ELLIPSIS if cut[1] else SHORTEST_AT_EDGE) - 1, -1)
            heads = (text[start - n : start] for n in lengths if n <= start)
            tails = (text[end : end + n] for n in lengths if end + n <= len(text))
            head = next(filter(self.heads.__contains__, heads), "")
            tail = next(filter(self.tails.__contains__, tails), "")
            # A word that ends a line is more likely a word than the start of an address.
            if head and (cut[1] or not head.isalpha()):
                found.append(Found(start - len(head), start, head))
            if tail and (cut[1] or not tail.isalpha()):
                found.append(Found(end, end + len(tail), tail))
        return splice(text, [(start, end, MASK) for start, end, _ in joined(found)])
