"""The span that an application gets during a row if it has no tracer provider of its own.

OpenTelemetry's SDK could make it, but pins its sister packages, which breaks users' installs.
"""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from opentelemetry import trace


class RowSpan(trace.NonRecordingSpan):
    """Takes the arguments of `Tracer.start_span`, and has the fields that `Timeline` reads."""

    def __init__(
        self,
        name: str,
        context: Any = None,
        kind: Any = None,
        attributes: Mapping[str, Any] | None = None,
        links: Any = None,
        start_time: int | None = None,
        *_flags: Any,
        **_options: Any,
    ) -> None:
        parent = trace.get_current_span(context).get_span_context()
        self.parent = parent if parent.is_valid else None
        trace_id = parent.trace_id or secrets.randbits(128)  # `random` is the application's to seed
        sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
        super().__init__(trace.SpanContext(trace_id, secrets.randbits(64), False, sampled))
        self.name = name
        self.attributes = dict(attributes or {})
        self.status = trace.Status()
        self.start_time = start_time or time.time_ns()
        self.end_time: int | None = None

    def is_recording(self) -> bool:
        return self.end_time is None

    def end(self, end_time: int | None = None) -> None:
        self.end_time = self.end_time or end_time or time.time_ns()

    def update_name(self, name: str) -> None:
        self.name = name

    def set_attribute(self, key: str, value: Any) -> None:
        self.attributes[key] = value

    def set_attributes(self, attributes: Mapping[str, Any]) -> None:
        self.attributes.update(attributes)

    def set_status(
        self, status: trace.Status | trace.StatusCode, description: str | None = None
    ) -> None:
        if isinstance(status, trace.StatusCode):
            status = trace.Status(status, description)
        self.status = status


@contextmanager
def as_current_span(
    start_span: Callable[..., trace.Span], *args: Any, end_on_exit: bool = True, **kwargs: Any
) -> Iterator[trace.Span]:
    mark_errors = kwargs.get("set_status_on_exception", True)
    with trace.use_span(start_span(*args, **kwargs), end_on_exit, False, mark_errors) as span:
        yield span
