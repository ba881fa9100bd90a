"""What every wire format has in common. Each module of `formats/` fills in the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .fields import Json, amount, section
from .reply import NoAnswer, Reply
from .streams import ended, event_payloads

MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError)


class WireFormat:
    name: str
    path: str  # a pattern for the end of the URL's path, with a group if it names the model

    def reply(self, body: Json) -> Reply:
        """The text, tool calls, tokens and finish reason of a whole reply."""
        raise NotImplementedError

    def join(self, events: list[Json]) -> Json:
        """The body that the reply would have had if it had not been streamed."""
        raise LookupError

    def read(self, body: Any) -> Reply:
        if not isinstance(body, dict):
            raise NoAnswer(f"the reply is not a JSON object: {str(body).strip()[:200]!r}")
        if body.get("error"):
            raise NoAnswer("the reply holds an error", body["error"])
        try:
            reply = self.reply(body)
        except MISSHAPEN:
            shown = str(body)[:200]
            raise NoAnswer(f"the reply is not in the {self.name} format: {shown}") from None
        reply.body, reply.cost = body, billed(body)
        reply.model = str(body.get("model") or reply.model or "") or None
        return reply

    def read_events(self, events: list[Json]) -> Reply:
        for event in events:
            if event.get("error") or event.get("type") == "error":
                raise NoAnswer("the reply holds an error", event.get("error") or event)
        try:
            body = self.join(events)
        except MISSHAPEN:
            raise NoAnswer(f"the stream is not in the {self.name} format") from None
        return self.read(body)

    def read_response(self, body: Any, lines: Sequence[str], *, closed_early: bool) -> Reply:
        """A response has a `body`, or the `lines` of a stream. A list is a stream's events."""
        try:
            if not lines and not isinstance(body, list):
                return self.read(body)
            reply = self.read_events(body or list(event_payloads(lines)))
        except NoAnswer as problem:
            if problem.error or not closed_early:
                raise
            return Reply()
        if not (closed_early or reply.finish_reason or ended(lines)):
            raise NoAnswer("the stream stopped before the reply was whole")
        return reply


def billed(body: Any) -> float | None:
    """The provider's own figure. With the caller's own upstream key there are two bills."""
    usage = section(body, "usage")
    cost = amount(usage.get("cost"))
    if cost is not None and usage.get("is_byok") is True:
        cost += amount(section(usage, "cost_details").get("upstream_inference_cost")) or 0
    return cost
