"""Requests that a test has asked to fail. They go nowhere, and are never stored."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from ..core.errors import ModelError
from .call import Call, Kind
from .outgoing import target_of

if TYPE_CHECKING:
    from .session import RecordingSession


@dataclass(eq=False)
class Outage:
    pattern: str
    status: int | None  # None: no reply comes
    hits: int = 0

    @property
    def failure(self) -> str:
        return f"HTTP {self.status}" if self.status else "timeout"

    def covers(self, method: str, url: str, model: str | None) -> bool:
        target = target_of(url)
        server = f"{target.host}:{target.port}"
        names = [target.address, target.address.partition("://")[2], target.path]
        names += [f"{method} {name}" for name in names]
        names += [url, target.host, server, model or ""]
        return any(fnmatchcase(name, self.pattern) for name in names)


def failed_call(
    session: RecordingSession,
    kind: Kind,
    request: dict[str, Any],
    model: str | None,
    url: str,
) -> Call | None:
    """None if no outage covers the request. The innermost one counts."""
    for outage in reversed(session.outages):
        if outage.covers(method := request.get("method", "POST"), url, model):
            outage.hits += 1
            call = Call(session, kind, request, model)
            call.outage, call.excused = outage, True
            call.parent_span = session.timeline.current_span()
            call.learn_credentials()
            message = f"{outage.failure}, as outage({outage.pattern!r}) asks."
            call.fail(ModelError(message, reason="outage not handled"))
            session.calls.append(call)
            session.unrecorded.add((method, target_of(url).path))
            return call
    return None
