"""`usage` and `service_calls`: what the application did in this row, for a test to assert on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.errors import ScoreError
from ..core.usage import Spend, add_tokens
from ..recording.scope import current

if TYPE_CHECKING:
    from ..recording.call import Call

UNPRICED = "Add the model to `eval_prices`, or assert on the tokens."
UNCOUNTED = 'For a stream, ask for them with stream_options={"include_usage": True}.'


class RowUsage:
    """The application's calls at one moment of a row. Reading an unknown figure is an error."""

    def __init__(self, calls: list[Call]) -> None:
        self._replies = [(call.model, call.reply) for call in calls if call.reply]
        self.calls = len(self._replies)  # to models
        self.seconds = sum((call.seconds for call in calls), 0.0)  # in models, tools and services

    @property
    def cost(self) -> float:
        self._require([reply.cost for _, reply in self._replies], "cost", UNPRICED)
        return Spend.of_calls([reply.cost for _, reply in self._replies]).cost or 0.0

    @property
    def input_tokens(self) -> int:
        return self._tokens([reply.usage.input_tokens for _, reply in self._replies])

    @property
    def output_tokens(self) -> int:
        return self._tokens([reply.usage.output_tokens for _, reply in self._replies])

    def __repr__(self) -> str:
        return f"usage(calls={self.calls}, seconds={self.seconds:.3f})"

    def _tokens(self, counts: list[int | None]) -> int:
        self._require(counts, "token count", UNCOUNTED)
        return add_tokens(counts) or 0

    def _require(self, figures: list[Any], name: str, advice: str) -> None:
        if None in figures:
            model, _ = self._replies[figures.index(None)]
            message = f"usage(): the {name} of a call to {model} is unknown. {advice}"
            raise ScoreError(message, reason=f"{name} unknown")


def usage() -> RowUsage:
    """The application's use so far in this row, without the judge's. A replay gives the same."""
    for call in _application_calls("usage"):
        if call.model and not call.finished and call.on_abandon:
            call.on_abandon()  # an SDK may leave a stream open after its last event
    calls = _application_calls("usage")
    if not all(call.finished for call in calls):
        raise ScoreError(
            "usage() cannot count a call that is still running. Wait for its response first.",
            reason="call still running",
        )
    return RowUsage(calls)


def service_calls() -> list[dict[str, Any]]:
    """The application's HTTP requests to anything but a model, as calls for `trajectory`."""
    requests = [
        call.request
        for call in _application_calls("service_calls")
        if call.kind == "http" and not call.model
    ]
    return [
        {"name": f"{request['method']} {request['path'] or '/'}", "arguments": _arguments(request)}
        for request in requests
    ]


def _arguments(request: dict[str, Any]) -> Any:
    body: Any = next((request[kind] for kind in ("json", "form", "text") if kind in request), {})
    return request.get("query", {}) | body if isinstance(body, dict) else body


def _application_calls(reader: str) -> list[Call]:
    """Without failed attempts, which no cassette holds. One that stands makes the row an error."""
    if not (scope := current()):
        raise ScoreError(f"{reader}() reads a row's traffic, so it belongs in a golden test.")
    return [call for call in scope.session.application_calls if not call.error or call.excused]
