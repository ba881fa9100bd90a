"""What a row would send if it could, judged by the calls that its old cassettes hold."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from ..providers.formats import CHAT, DECISIONS, recognise
from ..providers.reply import NoAnswer, Reply
from .call import Call
from .mismatch import Mismatch, name_of
from .writes import is_write

if TYPE_CHECKING:
    from .session import RecordingSession
    from .store.cassette import Entry

# A longer reply is free text, which will not come out the same twice. A shorter one is a label.
LONGEST_LABEL = 30
OUTPUT_TO_INPUT_PRICE = 4  # for a provider that gives only the total


class Estimate(TypedDict):
    """Of one row, or one shared fixture."""

    costs: list[float | None]  # of each model call that would go live
    row_costs: list[float | None]  # of those that would replay too
    unplayed_costs: list[float | None]  # of those that a stale fixture may have kept it from
    writes: list[str]
    row_writes: list[str]  # those that would replay too
    possible_writes: list[str]  # sent only if the new answers change them
    other_calls: int
    has_recording: bool
    change: str | None  # equal for rows that stopped for the same reason
    explanation: list[str]


class Foreseen(NamedTuple):
    request: dict[str, Any]
    of_model: bool
    cost: float | None
    is_sent: bool


def estimate(session: RecordingSession) -> Estimate:
    """A row stops at the first call that it has no answer to. The rest is read from its files."""
    stale, redactor = session.mismatch, session.run.redactor
    calls = [
        Foreseen(call.request, bool(call.model), cost_of(call.reply), call.would_go_live)
        for call in session.calls
    ]
    played, playback = len(calls), session.playback
    tracks = playback.readable_tracks(None, *sorted(session.jury)) if playback else []
    later = [entry for track in tracks for entry in track.unplayed.values()]
    is_new = tracks and not any(track.cassette.calls for track in tracks)
    if stale and is_new:
        later = on_another_setup(session)[played:]
        alike = (entry for entry in later if ("model" in entry) == bool(stale.call.model))
        stale = stale._replace(closest=next(alike, None))
    if stale:
        calls += followed(session, stale, later, everything=bool(is_new))
    has_recording = bool(calls or later)
    if stale and not stale.closest:
        calls.append(Foreseen(stale.call.request, bool(stale.call.model), None, True))
    unplayed = () if stale else later
    others = [call for call in calls if not call.of_model]
    writes = [name_of(call.request) for call in others if call.is_sent and is_write(call.request)]
    unsure = [call for call in calls[played:] if not (call.of_model or call.is_sent)]
    return {
        "costs": [call.cost for call in calls if call.of_model and call.is_sent],
        "unplayed_costs": [cost_of(priced(session, e, 0, None)) for e in unplayed if "model" in e],
        "row_costs": [call.cost for call in calls if call.of_model],
        "writes": redactor.data(writes),
        "row_writes": redactor.data([name_of(c.request) for c in others if is_write(c.request)]),
        "possible_writes": redactor.data(
            [name_of(c.request) for c in unsure if is_write(c.request)]
        ),
        "other_calls": sum(call.is_sent for call in others) - len(writes),
        "has_recording": has_recording,
        "change": stale.change if stale else None,
        "explanation": [redactor.printed(line) for line in stale.lines] if stale else [],
    }


def cost_of(reply: Reply | None) -> float | None:
    return reply.cost if reply else None


def on_another_setup(session: RecordingSession) -> list[Entry]:
    """The row's calls on another model, variant or repeat. Only a dry run reads that far."""
    run, playback = session.run, session.playback
    if not (playback and run.settings.dry_run and session.row):
        return []
    for path in run.reuse.of_same_row(playback.about):
        if "judge" not in run.reuse.cassette(path).about:
            paths = [run.folder.path_for(path, juror) for juror in (None, *sorted(session.jury))]
            return [entry for each in paths for entry in run.reuse.cassette(each).calls]
    return []


def followed(
    session: RecordingSession, stale: Mismatch, later: list[Entry], *, everything: bool
) -> Iterator[Foreseen]:
    """Each recorded call, with the price that it would have now, and whether it would be sent.

    It would be if it holds the part that has changed, or an answer that will be new.
    """
    matcher, old = session.run.matcher, stale.closest
    everything |= session.settings.dry_run in ("rerecord", "live")
    before = matcher.read(old["request"]).parts if old else ()
    changed = set(before) - set(matcher.read(stale.call.request).parts) or set(before[-1:])
    growth = size(stale.call.request) - size(old["request"]) if old and "unusable" not in old else 0
    new_answers: list[str] = []
    for entry in later:
        has_change = entry is old or not changed.isdisjoint(matcher.read(entry["request"]).parts)
        is_sent = everything or has_change
        if "model" not in entry:
            request = stale.call.request if entry is old else entry["request"]
            yield Foreseen(request, False, None, is_sent)
            continue
        if not is_sent:
            text = json.dumps(entry["request"]) if new_answers else ""
            after_a_service = old is not None and "model" not in old
            is_sent = after_a_service or any(answer in text for answer in new_answers)
        swapped = is_sent and old and entry["model"] == old.get("model") != stale.call.model
        reply = priced(session, entry, growth * has_change, stale.call.model if swapped else None)
        if reply and is_sent and len(reply.text) > LONGEST_LABEL:
            new_answers.append(json.dumps(max(reply.text.split('"'), key=len)[:60])[1:-1])
        yield Foreseen(entry["request"], True, cost_of(reply), is_sent)


def priced(
    session: RecordingSession, entry: Entry, growth: int, new_model: str | None
) -> Reply | None:
    """The recorded reply, as it would cost with a request that is `growth` characters longer."""
    if not (reply := recorded_reply(entry)):
        return None
    call = Call(session, entry["kind"], entry["request"], new_model or entry["model"])
    tokens = reply.usage.input_tokens or 0
    more = round(growth * tokens / max(size(entry["request"]), 1))
    if new_model:
        reply.cost = None
    else:
        call.table_cost = entry.get("table_cost")
    reply.usage = replace(reply.usage, input_tokens=reply.usage.input_tokens and tokens + more)
    call.price(reply)
    if reply.cost and tokens and call.cost_source != "assumed":
        reply.cost *= 1 + more / (tokens + OUTPUT_TO_INPUT_PRICE * (reply.usage.output_tokens or 0))
    return reply


def recorded_reply(entry: Entry) -> Reply | None:
    request = entry["request"]
    with suppress(NoAnswer, LookupError, TypeError, ValueError, AttributeError):
        response = entry["response"]
        if entry["kind"] != "http":
            return (CHAT if "messages" in request else DECISIONS).read(response)
        if known := recognise(request["path"], request.get("json")):
            body, lines = response.get("json"), response.get("lines", ())
            return known[0].read_response(body, lines, closed_early="closed_early" in response)
    return None


def size(value: Any) -> int:
    """The characters of text that a model is sent."""
    if isinstance(value, dict):
        return sum(size(item) for name, item in value.items() if name != "model")
    if isinstance(value, list):
        return sum(map(size, value))
    return len(value) if isinstance(value, str) else 0
