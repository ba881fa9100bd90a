"""A row's calls and the application's OpenTelemetry spans, as one tree."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict, deque
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from ..core.plain import plain
from ..core.wording import seconds_text
from .call import KIND_OF_ROLE

if TYPE_CHECKING:
    from ..core.record import Span
    from .call import Call
    from .store.cassette import Timing
    from .traffic import TrafficReader


class Timeline:
    def __init__(self) -> None:
        self.app_spans: dict[int, Any] = {}  # the SDK's spans, by id

    def current_span(self) -> int | None:
        if not self.app_spans:
            return None
        from opentelemetry.trace import get_current_span

        return get_current_span().get_span_context().span_id

    def spans(
        self, calls: list[Call], recorded: Timing | None, reader: TrafficReader | None = None
    ) -> list[Span]:
        """With a `reader`, each call's span also says what was sent and what came back."""
        spans = own = [call_span(call) for call in calls]
        if self.app_spans:
            spans = self.tree(calls, own)
        else:
            # Replayed calls take no time, so they are laid end to end.
            if all(call.live for call in calls):
                for span, call in zip(spans, calls, strict=True):
                    span["start"] = round(call.started - calls[0].started, 4)
            else:
                for before, span in pairwise(spans):
                    span["start"] = round(before["start"] + before["seconds"], 4)
        if recorded and not any(call.live for call in calls):
            apply_timing(spans, recorded)
        if reader:
            places = {id(span): place for place, span in enumerate(spans)}
            for span, call in zip(own, calls, strict=True):
                span["traffic"] = reader.read(call, places[id(span)])
        return spans

    def tree(self, calls: list[Call], own: list[Span]) -> list[Span]:
        replayed = sorted((call.started, call.seconds) for call in calls if not call.live)
        waited = [0.0, *accumulate(seconds for _, seconds in replayed)]

        def as_if_live(moment: float) -> float:
            return moment + waited[bisect_right(replayed, (moment, -1.0))]

        nodes: list[tuple[float, int | None, int | None, Span]] = []
        for known_id, source in list(self.app_spans.items()):
            start, end = source.start_time / 1e9, (source.end_time or source.start_time) / 1e9
            span = app_span(source, as_if_live(end) - as_if_live(start))
            nodes.append((start, known_id, source.parent and source.parent.span_id, span))
        nodes += [
            (c.started, None, c.parent_span, span) for c, span in zip(calls, own, strict=True)
        ]
        nodes.sort(key=lambda node: node[0])
        index_of: dict[int | None, int] = {}
        for index, (start, span_id, parent, span) in enumerate(nodes):
            span["start"] = round(as_if_live(start) - nodes[0][0], 4)
            span["parent"] = index_of.get(parent) if parent else None
            index_of[span_id] = index
        spans = [node[3] for node in nodes]
        sum_into_parents(spans)
        return spans

    def worth_keeping(self, spans: list[Span]) -> Timing | None:
        """The timing that the calls' own latencies could not give back."""
        overlap = any(b["start"] < a["start"] + a["seconds"] - 0.001 for a, b in pairwise(spans))
        if not (self.app_spans or overlap):
            return None
        return [[span["name"], float(span["start"]), float(span["seconds"])] for span in spans]


def blank_span(name: str, kind: Any, seconds: float) -> Span:
    return {
        "name": name,
        "kind": kind,
        "parent": None,
        "start": 0.0,
        "seconds": round(seconds, 4),
        "input_tokens": None,
        "output_tokens": None,
        "cost": None,
    }


def call_span(call: Call) -> Span:
    request = call.request
    if call.model:
        kind = KIND_OF_ROLE[call.role]
        span = blank_span(f"{'chat' if kind == 'model' else kind} {call.model}", kind, call.seconds)
    else:
        name = request.get("function") or f"{request['method']} {request['path']}"
        span = blank_span(name, call.kind, call.seconds)
    if reply := call.reply:
        span["input_tokens"] = reply.usage.input_tokens
        span["output_tokens"] = reply.usage.output_tokens
        span["cost"] = reply.cost
        if reply.cost is None:
            span["unpriced_calls"] = 1
    if call.retries:
        span["retries"] = [
            f"{each['error']}, {seconds_text(each['seconds'])}" for each in call.retries
        ]
    if call.error:
        span["error"] = call.error.reason
    return span


def app_span(source: Any, seconds: float) -> Span:
    span = blank_span(source.name, "app", seconds)
    if source.attributes:
        span["attributes"] = plain(source.attributes)
    if not source.status.is_ok or "error.type" in source.attributes:
        span["error"] = str(source.attributes.get("error.type") or source.status.description or "")
    return span


def sum_into_parents(spans: list[Span]) -> None:
    """Only traffic is counted, so an SDK's own span around a call adds nothing twice."""
    for span in reversed(spans):
        if span["parent"] is not None:
            parent: Any = spans[span["parent"]]
            for figure in ("input_tokens", "output_tokens", "cost", "unpriced_calls"):
                if (value := span.get(figure)) is not None:
                    parent[figure] = (parent.get(figure) or 0) + value


def apply_timing(spans: list[Span], recorded: Timing) -> None:
    if sorted(span["name"] for span in spans) != sorted(row[0] for row in recorded):
        return
    by_name: defaultdict[str, deque[list[Any]]] = defaultdict(deque)
    for row in recorded:
        by_name[row[0]].append(row)
    for span in spans:
        _, span["start"], span["seconds"] = by_name[span["name"]].popleft()
