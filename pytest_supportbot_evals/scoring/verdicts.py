"""The one parser for a judge's reply. It accepts only an explicit verdict."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from ..core.errors import JudgeError
from ..providers.reply import Reply

Word = Literal["pass", "fail"]

OBJECT_START = re.compile(r'\{\s*"')
MARKS = r"""[ \t*_`"'#>.!-]*+"""
VERDICT_LINE = re.compile(
    rf"^{MARKS}(?:(?:final )?verdict{MARKS}[:=]{MARKS})?(pass|fail){MARKS},?\r?$", re.I | re.M
)
LABELLED = re.compile(rf"\bverdict{MARKS}[:=]{MARKS}(pass|fail){MARKS}\}}?[\s`]*+\Z", re.I)
MOST_OBJECTS = 100


def read_verdict(reply: Reply) -> tuple[Word, str]:
    """Return the verdict and the judge's reason for it."""
    if reply.finish_reason == "length":
        raise JudgeError(
            "the reply was cut off at the token limit; pass a higher max_tokens to judge()",
            reason="judge cut off at the token limit",
        )
    if reply.refused:
        raise JudgeError(f"it refused: {reply.text[:200]!r}", reason="judge refused")
    text = reply.text
    if text.lstrip().startswith("<think") or ("</think>" in text and "<think>" not in text):
        text = re.split(r"(</think(?:ing)?>|\Z)", text, maxsplit=1)[2]
    found = list(verdicts_in(text))
    words = {str(word).strip().lower() for word, _ in found}
    if words == {"pass"} or words == {"fail"}:
        return ("pass" if "pass" in words else "fail"), found[-1][1]
    problem = "contradictory verdicts" if words >= {"pass", "fail"} else "no verdict"
    raise JudgeError(f"{problem} in {text[:200]!r}", reason=f"judge gave {problem}")


def verdicts_in(text: str) -> Iterator[tuple[Any, str]]:
    """Those in JSON objects, then those that stand alone in the prose around them."""
    decoder = json.JSONDecoder(object_pairs_hook=tuple, strict=False)  # a doubled key is kept
    prose, position = [], 0
    for count, start in enumerate(OBJECT_START.finditer(text)):
        if start.start() < position:
            continue
        if count > MOST_OBJECTS:
            yield None, ""
            return
        try:
            pairs, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        prose.append(text[position : start.start()])
        position = end
        reason = "".join(str(value) for key, value in pairs if key.lower().startswith("reason"))
        yield from ((value, reason) for key, value in pairs if key.lower() == "verdict")
    rest = "\n".join([*prose, text[position:]])
    for word in (*VERDICT_LINE.findall(rest), *LABELLED.findall(rest)):
        yield word, text.strip()
