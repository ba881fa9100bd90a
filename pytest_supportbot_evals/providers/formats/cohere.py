"""Cohere's chat. Tokens are those that it bills, which leave out its own preamble."""

from __future__ import annotations

from typing import Any

from ..fields import Json, count, listed, present, section
from ..prompt import Message, Prompt, tool_result
from ..reply import NoAnswer, Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat
from .openai_chat import StreamedCalls, joined_text


class Cohere(WireFormat):
    name = "cohere"
    path = "/v2/chat"
    shares_path = True
    usage_flavors = ("default",)

    def reply(self, body: Json) -> Reply:
        message = body["message"]
        return reply_of(body, joined_text(message.get("content")), message, section(body, "usage"))

    def join(self, events: list[Json]) -> Json:
        body: Json = {"finish_reason": None}
        text: list[str] = []
        calls = StreamedCalls()
        if events[0]["type"] != "message-start":
            raise LookupError
        for event in events:
            message = section(section(event, "delta"), "message")
            match event.get("type"):
                case "content-start" | "content-delta":
                    text.append(section(message, "content").get("text") or "")
                case "tool-call-start" | "tool-call-delta":
                    calls.add(message["tool_calls"] | {"index": event.get("index")})
                case "message-end":
                    body |= event["delta"]
        return body | {"message": {"content": "".join(text), "tool_calls": calls.whole()}}


class CohereV1(WireFormat):
    name = "cohere v1"
    path = "/v1/chat"
    shares_path = True
    system_keys = ("preamble",)
    turn_keys = ("chat_history", "message", "tool_results")

    def prompt(self, body: Json) -> Prompt:
        prompt = super().prompt(body)
        prompt.turns = [turn for key in self.turn_keys for turn in listed(body.get(key) or None)]
        return prompt

    def messages(self, turn: Any) -> list[Message]:
        if not isinstance(turn, dict):
            return super().messages(turn)
        if results := [turn] if "outputs" in turn else listed(turn.get("tool_results")):
            return [tool_result(result) for result in results]
        return super().messages(turn | {"content": turn.get("message")})

    def reply(self, body: Json) -> Reply:
        return reply_of(body, body["text"], body, body["meta"])

    def join(self, events: list[Json]) -> Json:
        last = events[-1]
        if last["event_type"] == "stream-end":
            return dict(last["response"]) | present(last, "finish_reason")
        text = "".join(e["text"] for e in events if e["event_type"] == "text-generation")
        calls = [call for event in events for call in event.get("tool_calls") or ()]
        return {"text": text, "tool_calls": calls, "meta": {}, "finish_reason": None}


def reply_of(body: Json, text: str, message: Json, usage: Json) -> Reply:
    if body["finish_reason"] in ("ERROR", "TIMEOUT"):
        raise NoAnswer("the reply ended in an error", body["finish_reason"])
    units = section(usage, "billed_units")
    return Reply(
        text=text,
        tool_calls=calls_among(message.get("tool_calls") or ()),
        usage=Tokens(count(units, "input_tokens"), count(units, "output_tokens")),
        finish_reason=body["finish_reason"],
    )
