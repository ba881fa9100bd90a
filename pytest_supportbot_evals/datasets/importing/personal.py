"""Finds e-mail addresses, phone numbers and card numbers in a row, and gives them stand-ins."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ...core.escapes import Decoded, splice, unescaped
from ...core.files import digest
from ...core.redaction import Redactor

GAP = r"[ .\-\xa0\u2010-\u2013\u202f]"
EMAIL = re.compile(r"(?<![\w.+%\-])[\w.+%\-']{1,64}@(?:[\w\-]{1,63}\.){1,6}[A-Za-z]{2,24}")
CARD = re.compile(
    rf"""(?<![\d.])(?=[2-6])(?: \d{{13,19}} | \d{{4}}(?:{GAP}{{1,3}}\d{{4}}){{3}}
                              | \d{{4}}{GAP}\d{{6}}{GAP}\d{{4,5}} )(?!\d)""",
    re.VERBOSE,
)
PHONE = re.compile(
    rf"""(?<![\dA-Z+])(?<![\w][.\-/])(?:
          (?:\+|00(?=\d{{1,3}}[ ]))[1-9](?:[()]?{GAP}?[()]?\d){{7,14}}      # with a country code
        | (?:1{GAP})?(?:\(\d{{3}}\){GAP}?|\d{{3}}{GAP})\d{{3}}{GAP}\d{{4}}   # North American
        | (?<![a-z\#])(?!\d\d[./\-]\d\d[./\-]\d{{4}})                       # national, and no date
          \(?0[1-9](?:\)?(?:{GAP}|/)?\d){{8,10}}
    )(?!\d|[a-z\-]\w*\d)""",
    re.VERBOSE,
)
# Bare digits could be an order number, unless the words or the key before them say otherwise.
NAMED_PHONE = re.compile(
    rf"""(?:phone|\btel|mobile|\bcell|\bfax|whatsapp|\bsms|\b(?:call|text|ring|reach)(?=\W))
         (?:[\W_]{{1,3}}(?:me|us|back|at|on|is|to|number|no)){{0,4}}[\W_]{{1,5}}?
         (\(?\d(?:\)?{GAP}?\d){{6,14}})(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d[.\-]\d\d[.\-]\d{4}")
SEVEN_DIGITS = re.compile(r"\d(?:\D{0,3}\d){6}")


class Kind(NamedTuple):
    name: str
    plural: str


EMAILS = Kind("e-mail address", "e-mail addresses")
PHONES = Kind("phone number", "phone numbers")
CARDS = Kind("card number", "card numbers")
CONFIGURED = Kind(
    "text that held a key or an eval_redact match", "texts that held a key or an eval_redact match"
)


class Anonymiser:
    def __init__(self, patterns: Sequence[str], *, built_in: bool) -> None:
        self.built_in = built_in
        self.redactor = Redactor(patterns)
        self.redactor.learn_environment()

    def cleaned(self, value: Any) -> tuple[Any, Counter[Kind]]:
        """A value that is found anywhere in `value` is replaced everywhere in it."""
        replaced: Counter[Kind] = Counter()
        if (configured := self.redactor.data(value)) != value:
            replaced[CONFIGURED] = 1
        found = dict(_personal_values(configured)) if self.built_in else {}
        if not found:
            return configured, replaced
        either = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\d)(?:{either})(?!\d)")
        seen: set[str] = set()

        def swap(text: str) -> str:
            decoded = _decoded(text)
            matches = list(pattern.finditer(decoded.text))
            seen.update(match[0] for match in matches)
            return splice(
                text,
                [
                    (*decoded.original_span(*m.span()), _stand_in(m[0], found[m[0]]))
                    for m in matches
                ],
            )

        cleaned = _rewritten(configured, swap)
        return cleaned, replaced + Counter(kind for each, kind in found.items() if each in seen)


def _decoded(text: str) -> Decoded:
    """A value may lie in JSON or a URL inside the text, with escapes in it or next to it."""
    return unescaped(text) or Decoded(text, [])


def _personal_values(value: Any, key: str = "") -> Iterator[tuple[str, Kind]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _personal_values(name)
            yield from _personal_values(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _personal_values(item, key)
    elif type(value) in (str, int):
        text = f"{key}: {_decoded(str(value)).text}"
        if "@" in text:
            yield from ((found.lstrip("'"), EMAILS) for found in EMAIL.findall(text))
        if SEVEN_DIGITS.search(text):
            named = (found for found in NAMED_PHONE.findall(text) if not DATE.match(found))
            yield from ((found, PHONES) for found in (*PHONE.findall(text), *named))
            yield from ((found, CARDS) for found in CARD.findall(text) if _luhn_sum(found) == 0)


def _luhn_sum(number: str) -> int:
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10


def _stand_in(value: str, kind: Kind) -> str:
    """From a reserved range, and one of so few that it does not give the value away."""
    digits = "".join(filter(str.isdecimal, value))
    number = f"{int(digest(value.lower() if kind is EMAILS else digits[-10:]), 16) % 1000:03}"
    if kind is EMAILS:
        return f"person{number}@example.com"
    if kind is PHONES:
        new = f"1202555010{number[0]}"[:-2] + number[1:]
        new = new[-len(digits) :].rjust(len(digits), "1")
    else:
        new = "4".ljust(len(digits) - 4, "0") + number
        new += str(-_luhn_sum(new + "0") % 10)
    supply = iter(new)
    return re.sub(r"\d", lambda _: next(supply), value)


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {rewrite(key): _rewritten(item, rewrite) for key, item in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, rewrite) for item in value]
    return type(value)(rewrite(str(value))) if type(value) in (str, int) else value
