"""Reading a judge's verdict. Only an explicit one counts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import JudgeError
from ..providers.reply import Reply
from .excerpts import shown
from .replies import final_text, object_schema, split_json

PASS_OR_FAIL = ("pass", "fail")
MARKS = r"""[ \t*_`"'#>.!-]*+"""


def verdict_schema(choices: Sequence[str]) -> dict[str, Any]:
    verdict = {"type": "string", "enum": list(choices)}
    return object_schema(reason={"type": "string"}, verdict=verdict)


def read_verdict(reply: Reply, choices: Sequence[str] = PASS_OR_FAIL) -> tuple[str, str]:
    """Return the verdict and the judge's reason for it."""
    text = final_text(reply, "judge", JudgeError)
    found = list(verdicts_in(text, choices))
    words = {word for word, _ in found}
    if len(words) == 1 and found[-1][0] in choices:
        return found[-1]
    raise unreadable(text, contradictory=len(words.intersection(choices)) > 1)


def verdicts_in(text: str, choices: Sequence[str] = PASS_OR_FAIL) -> Iterator[tuple[str, str]]:
    """Those in JSON objects, then those that stand alone in the prose around them."""
    objects, prose = split_json(text)
    for fields in objects:
        reason = "".join(str(value) for key, value in fields if key.lower().startswith("reason"))
        yield from ((as_word(value), reason) for value in fields.all("verdict"))
    label, choice = rf"verdict{MARKS}[:=]{MARKS}", rf"({'|'.join(choices)}){MARKS}"
    own_line = rf"(?im)^{MARKS}(?:(?:final )?{label})?{choice},?\r?$"
    at_the_end = rf"(?i)\b{label}{choice}\}}?[\s`]*+\Z"
    for word in (*re.findall(own_line, prose), *re.findall(at_the_end, prose)):
        yield as_word(word), text.strip()


def as_word(value: Any) -> str:
    return str(value).strip().lower()


def unreadable(text: str, *, contradictory: bool = False) -> JudgeError:
    problem = "contradictory verdicts" if contradictory else "no verdict"
    return JudgeError(f"The reply has {problem}: {shown(text)}", reason=f"judge gave {problem}")
