"""Private values that a model sent in pieces: over the events of a stream, or as logprob tokens."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from ..core.personal import Found, joined
from ..core.redaction import Redactor

STREAMED = {"content", "text", "delta", "arguments", "partial_json", "partial_args", "input"}
STREAMED |= {"thinking", "reasoning", "reasoning_content", "response", "refusal", "tool_plan"}
TOKENS = {"token", "tokens"}
# Other spellings of a token, and the tokens that came close to it.
ALTERNATIVES = {"top_logprobs", "topCandidates"}
SPELLINGS = {"bytes", "tokenId", "token_ids"}

Path = tuple[str, ...]
Slot = tuple[Any, Any]  # a dict and a key, or a list and an index


def gathered(response: Any, redactor: Redactor) -> Any:
    """The reply with each such value moved into its first piece, where it can be found."""
    if not isinstance(response, dict):
        return response
    if "lines" in response:
        return response | {"lines": gathered_lines(response["lines"], redactor)}
    text, in_events = json.dumps(response), isinstance(response.get("json"), list)
    if not (in_events or '"token"' in text or '"tokens"' in text):
        return response
    copy = json.loads(text)
    return (
        copy if gather([copy], STREAMED | TOKENS if in_events else TOKENS, redactor) else response
    )


def gathered_lines(lines: list[str], redactor: Redactor) -> list[str]:
    events: dict[int, Any] = {}
    for number, line in enumerate(lines):
        if "{" in line:
            with suppress(ValueError, RecursionError):
                events[number] = json.loads(line.removeprefix("data:"))
    if not gather(list(events.values()), STREAMED | TOKENS, redactor):
        return lines
    lines = list(lines)
    for number, event in events.items():
        line = lines[number]
        if event != json.loads(line.removeprefix("data:")):
            lines[number] = "data: " * line.startswith("data:") + json.dumps(event)
    return lines


def gather(events: list[Any], names: set[str], redactor: Redactor) -> bool:
    """Changes the events in place, and says whether it did."""
    fields: defaultdict[Path, list[Slot]] = defaultdict(list)
    for path, slot in slots(events, (), names):
        fields[path].append(slot)
    found = False
    for path, holders in fields.items():
        pieces = [holder[key] for holder, key in holders]
        whole = "".join(pieces)
        if not (private := private_spans(whole, redactor)):
            continue
        found, ends = True, list(accumulate(map(len, pieces)))
        end_of = {inside: end for start, end, _ in private for inside in range(start + 1, end)}
        moved = [0, *accumulate((end_of.get(end, end) for end in ends), max)]
        for n, (holder, key) in enumerate(holders):
            holder[key] = whole[moved[n] : moved[n + 1]]
        if path[-1] in TOKENS:
            drop_alternatives(events)
    return found


def private_spans(text: str, redactor: Redactor) -> list[Found]:
    found, encoded = redactor.personal.scan(text) if redactor.personal else ([], [])
    spans = found + [Found(run.start, run.end, run.text) for run in encoded]
    for secret in redactor.secrets.found_in(text):
        spans += [Found(*match.span(), secret) for match in re.finditer(re.escape(secret), text)]
    return joined(spans)


def slots(value: Any, path: Path, names: set[str]) -> Iterator[tuple[Path, Slot]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            if isinstance(item, str) and path and path[-1] == "tokens":
                yield path, (value, index)
            else:
                yield from slots(item, path, names)
    elif isinstance(value, dict):
        which = f"{value.get('index')} {value.get('contentBlockIndex')} {value.get('item_id')}"
        for name, item in value.items():
            if isinstance(item, str) and name in names:
                yield (*path, which, name), (value, name)
            elif isinstance(item, dict | list) and name not in ALTERNATIVES:
                yield from slots(item, (*path, which, name), names)


def drop_alternatives(value: Any) -> None:
    if isinstance(value, dict):
        for name in value.keys() & (ALTERNATIVES | SPELLINGS):
            value[name] = [] if name in ALTERNATIVES else None
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, dict | list):
            drop_alternatives(item)
