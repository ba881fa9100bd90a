"""Personal data in a recorded reply: what is written in its place, and what a replay gives.

`[redacted:q{3}@q{7}.q{4}]` replays as a stand-in of that shape, `qqq@qqqqqqq.qqqq`.
With ` as request.0` or ` as row-1a2b.0` it replays as that value of the request or the row.
"""

from __future__ import annotations

import json
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.escapes import base64_texts, splice
from ..core.exact import exact_form
from ..core.personal import ANY_MASK, MASK, Found, same_shape
from ..core.redaction import Rewrite, RewriteNumber, map_strings, map_values
from .row_identity import cells_of

if TYPE_CHECKING:
    from .call import Call

PERSONAL_MASK = re.compile(r"(?P<shape>.*?\{\d{1,6}\}.*?)(?: as (?P<source>[\w-]+)\.(?P<n>\d+))?")
NUMBER = "[redacted:number "
UNSAFE = re.compile(r'[\x00-\x1f"\\\[\]{}]')
NEEDS_ESCAPING = re.compile(r'[\x00-\x1f"\\]')


class Masks:
    """For one call."""

    def __init__(self, call: Call) -> None:
        self.call, self.run = call, call.session.run
        self.written = False
        self.stand_ins: list[str] = []  # the values that it could not put back

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """The personal values that a replay will have again."""
        sources = {"request": self.run.matcher.read(self.call.request).personal}
        if row := self.call.session.row:
            sources[f"row-{row.content_digest}"] = self.run.redactor.personal_values(row.cells)
        return sources

    @cached_property
    def names(self) -> dict[str, str]:
        return {
            value: f"{source}.{n}"
            for source, values in reversed(self.sources.items())
            for n, value in reversed(list(enumerate(values)))
        }

    def hide(self, response: Any) -> Any:
        redactor = self.run.redactor
        if self.call.model or (self.call.kind == "http" and "lines" in response):
            from .pieces import gathered

            response = gathered(response, redactor)
        if not redactor.personal and not self.may_hold_a_secret(response):
            return response

        def number(digits: str) -> str | None:
            mask = redactor.number(digits, self.mask)
            return mask and (NUMBER + mask[10:] if ANY_MASK.fullmatch(mask) else mask)

        return self.rewritten(response, lambda text: redactor.text(text, self.mask), number)

    def may_hold_a_secret(self, response: Any) -> bool:
        in_bytes = self.call.kind == "http" and "base64" in response
        return in_bytes or bool(self.run.redactor.secrets.found_in(json.dumps(response)))

    def mask(self, found: Found) -> str:
        value = found.value
        if ANY_MASK.fullmatch(value):
            return value
        self.written = True
        stand_in = UNSAFE.sub(" ", same_shape(value))
        shape = re.sub(r"q+|Q+|7+", lambda run: f"{run[0][0]}{{{len(run[0])}}}", stand_in)
        shape = shape if "{" in shape else f"{shape}q{{0}}"
        escaped = found.end - found.start != len(value) and NEEDS_ESCAPING.search(value)
        if value in self.names and not escaped:
            return f"[redacted:{shape} as {self.names[value]}]"
        self.stand_ins.append(stand_in)
        return f"[redacted:{shape}]"

    def restore(self, response: Any) -> Any:
        return with_numbers(self.rewritten(response, self.restored_text, None), self.restored_text)

    def restored_text(self, text: str) -> str:
        if text.startswith(NUMBER):  # left for `with_numbers`
            return text
        text = ANY_MASK.sub(lambda mask: self.value_of(mask[1]) if mask[1] else MASK, text)
        runs = [run for run in base64_texts(text) if "[redacted:" in run.text]
        return splice(text, [(r.start, r.end, r.encode(self.restored_text(r.text))) for r in runs])

    def value_of(self, mask: str) -> str:
        if not (parts := PERSONAL_MASK.fullmatch(mask.removeprefix("number "))):
            return self.format_1_values.get(mask, MASK)
        stand_in = re.sub(r"(.)\{(\d{1,6})\}", lambda run: run[1] * int(run[2]), parts["shape"])
        if values := self.sources.get(parts["source"]):
            # A pattern that was added since may have moved it.
            numbered = values[int(parts["n"]) :][:1]
            alike = [value for value in numbered + values if same_shape(value) == stand_in]
            if (found := next(iter(alike + numbered), MASK)) != MASK:
                return found
        self.stand_ins.append(stand_in)
        self.run.redactor.personal.add_stand_in(stand_in)
        return stand_in

    @cached_property
    def format_1_values(self) -> dict[str, str]:
        def values(data: Any) -> list[str]:
            found: list[Found] = []

            def collect(text: str) -> str:
                found.extend(self.run.matcher.as_format_1_found(secrets.masked(text)))
                return text

            map_strings(json.loads(json.dumps(data, sort_keys=True)), collect)
            return [each.value for each in found]

        secrets = self.run.redactor.secrets
        named = {str(n): value for n, value in enumerate(values(self.call.request))}
        if row := self.call.session.row:
            in_row = values(cells_of(row.case, without=()))
            named |= {f"{row.case.digest}.{n}": value for n, value in enumerate(in_row)}
        return named

    def rewritten(self, response: Any, text: Rewrite, number: RewriteNumber | None) -> Any:
        if self.call.kind != "http":
            return map_values(response, text, number)
        from .bodies import rewrite_response

        return rewrite_response(response, text, number)


def with_numbers(value: Any, restore: Rewrite) -> Any:
    def number(text: str) -> Any:
        if not text.startswith(NUMBER):
            return text
        digits = restore("[redacted:" + text.removeprefix(NUMBER))
        return int(digits) if digits.lstrip("-").isdecimal() else digits

    return map_strings(value, number) if NUMBER.encode() in exact_form(value) else value
