"""What every wire format has in common. Each module of `formats/` fills in the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .fields import Json, amount, first_of, listed, section
from .prompt import Message, Prompt, text_of, tool_result
from .reply import NoAnswer, Reply
from .streams import ended, event_payloads
from .tool_calls import calls_inside

MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError)
UNNAMED = "unnamed model"
ROLES = {"model": "assistant", "chatbot": "assistant", "developer": "system", "function": "tool"}


class WireFormat:
    name: str
    path: str  # a pattern for the end of the URL's path, with a group if it names the model
    # Other services use this path too, so a reply in another shape is unreadable but no failure.
    shares_path = False
    usage_flavors: tuple[str, ...] = ()  # what genai-prices calls it, with one provider or another
    system_keys: tuple[str, ...] = ("system",)
    turn_keys: tuple[str, ...] = ("messages",)
    tool_keys: tuple[str, ...] = ("tools",)

    def model(self, in_path: str | None, body: Json) -> str | None:
        """The model that a request to `path` asks for, or None if it is not in this format."""
        return in_path or (body["model"] if isinstance(body.get("model"), str) else None)

    def prompt(self, body: Json) -> Prompt:
        system, tools = first_of(body, self.system_keys), first_of(body, self.tool_keys)
        return Prompt(self, body, system, listed(first_of(body, self.turn_keys)), tools)

    def result_in(self, item: Json) -> Message | None:
        """The tool's result that a turn, or a part of one, holds."""
        return None

    def messages(self, turn: Any) -> list[Message]:
        if not isinstance(turn, dict):
            return [{"role": "user", "content": text_of(turn)}]
        if result := self.result_in(turn):
            return [result]
        calls = calls_inside(turn)
        role = str(turn.get("role") or ("assistant" if calls else "user")).lower()
        role, content = ROLES.get(role, role), turn.get("content", turn.get("parts"))
        found, parts = [], []
        for part in listed(content):
            if isinstance(part, dict) and (result := self.result_in(part)):
                found.append(result)
            elif not (calls and calls_inside(part)):
                parts.append(part)
        if role == "tool" and not found:
            return [tool_result(content, turn.get("name") or turn.get("tool_name"))]
        if calls or parts or not found:
            found.append({"role": role, "content": text_of(parts)})
        if calls:
            found[-1]["tool_calls"] = [call.plain() for call in calls]
        return found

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
        reply.body, reply.usage_flavors = body, self.usage_flavors
        reply.cost = billed(body) if reply.cost is None else reply.cost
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
            sent = event_payloads(lines) if lines else body
            events = [event for event in sent if isinstance(event, dict)]
            reply = self.read_events(events)
        except NoAnswer as problem:
            if problem.error or not (closed_early or self.shares_path):
                raise
            why = "it was closed early" if closed_early else "its format is not supported"
            return Reply(cost=billed(body), unreadable=why)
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
