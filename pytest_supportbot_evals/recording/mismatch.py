"""Telling the user how a request differs from the recorded one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from difflib import unified_diff
from os.path import commonprefix
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.files import digest
from . import advice

if TYPE_CHECKING:
    from .call import Call
    from .session import RecordingSession
    from .store.cassette import Entry

WORD = re.compile(r"\w+|\S")
MOST_COMPARED = 12
MOST_LINES = 12
LINE_WIDTH = 160
OTHER_HOST = (
    "It was recorded from another server. If a variable such as OPENAI_BASE_URL chose that one, "
    "set it in replay too; nothing will be sent there."
)


class Mismatch(NamedTuple):
    """A call that has no recorded answer."""

    call: Call
    closest: Entry | None  # the recorded call that it has most likely taken the place of
    lines: list[str]  # what differs
    change: str  # equal in rows where the same words have changed

    def message(self) -> str:
        record = self.call.session.command("record")
        lines = [*self.lines, "To record it (this makes live calls), run:", f"  {record}"]
        return "\n".join(lines + advice.for_service(self.call))


def explain(session: RecordingSession, call: Call) -> Mismatch:
    matcher = session.run.matcher
    assert session.playback is not None
    track = session.playback.track(session.playback.juror_of(call))

    def comparable(request: dict[str, Any]) -> dict[str, Any]:
        return matcher.comparable(matcher.read(request).stored)

    def lines_of(request: dict[str, Any]) -> list[str]:
        return list(flatten(comparable(request)))

    def likeness(entry: Entry) -> tuple[bool, bool]:
        same = (
            entry["request"].get(name) == call.request.get(name) for name in ("path", "function")
        )
        return all(same), entry.get("model") == call.model

    unplayed = [
        entry
        for entry in track.unplayed.values()
        if entry["kind"] == call.kind and ("model" in entry) == bool(call.model)
    ]
    likeliest = sorted(unplayed, key=likeness, reverse=True)[:MOST_COMPARED]
    what = call.model or call.request.get("function") or address(call.request)
    closest, words = None, set[str]()
    if download := advice.for_download(call):
        lines = [f"The request to {what} has not been recorded.", download]
    elif likeliest:
        sent = lines_of(call.request)
        compared = [(entry, lines_of(entry["request"])) for entry in likeliest]
        closest, recorded = min(compared, key=lambda pair: len(set(pair[1]) ^ set(sent)))
        lines = [f"The request to {what} differs from its recording (- recorded, + now):"]
        lines += short_diff(recorded, sent)
        removed, added = set(recorded) - set(sent), set(sent) - set(recorded)
        words = {*WORD.findall(" ".join(removed))} ^ {*WORD.findall(" ".join(added))}
        if any(line.startswith("host: ") for line in removed | added):
            lines.append(OTHER_HOST)
        lines += advice.for_changing_text(comparable(closest["request"]), comparable(call.request))
    elif track.cassette.calls:
        lines = [f"The row now makes more calls to {what} than its cassette holds."]
    else:
        lines = [f"This call to {what} has not been recorded: there is no cassette yet."]
    if not (download or likeliest) and call.role == "application":
        lines.append(advice.APPLICATION_CACHE)
    if why := next((entry["unusable"] for entry in unplayed if "unusable" in entry), None):
        lines.append(f"A call in {track.path} {why}.")
    return Mismatch(call, closest, lines, digest(" ".join(sorted(words) or lines)))


def address(request: dict[str, Any]) -> str:
    return f"{request.get('host', 'localhost')}{request.get('path')}"


def name_of(request: dict[str, Any]) -> str:
    return f"{request['method']} {address(request)}"


def flatten(value: Any, path: str = "") -> Iterator[str]:
    """A line for each value, and for each line of a text, so that a diff shows just the change."""
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from flatten(value[key], f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from flatten(item, f"{path}[{index}]")
    else:
        for part in value.split("\n") if isinstance(value, str) else [value]:
            yield f"{path}: {json.dumps(part, ensure_ascii=False)}"


def short_diff(before: list[str], after: list[str]) -> list[str]:
    same = len(commonprefix([before, after]))  # noqa: RUF071 - not paths
    window = slice(same, same + 500)  # difflib is quadratic
    lines = list(unified_diff(before[window], after[window], n=0, lineterm=""))[2:]
    removed = [line[1:] for line in lines if line.startswith("-")]
    added = [line[1:] for line in lines if line.startswith("+")]
    shown = []
    for sign, side, other in (("-", removed, added), ("+", added, removed)):
        for index, line in enumerate(side[: MOST_LINES // 2]):
            shown.append(f"  {sign} {around_change(line, ''.join(other[index : index + 1]))}")
    hidden = len(removed) + len(added) - len(shown)
    return shown + [f"  and {hidden} more lines"] * (hidden > 0)


def around_change(line: str, other: str) -> str:
    path, _, value = line.partition(": ")
    start = 0
    if len(value) > LINE_WIDTH:
        same = commonprefix([value, other.partition(": ")[2]])  # noqa: RUF071 - not paths
        start = max(0, len(same) - 40)
    end = start + LINE_WIDTH
    return f"{path}: {'…' * (start > 0)}{value[start:end]}{'…' * (end < len(value))}"
