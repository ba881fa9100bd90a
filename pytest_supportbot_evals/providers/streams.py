"""A stream of server-sent events, joined into the body that a plain reply would have had."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from .formats import Json, NoAnswer, section


def event_payloads(lines: Iterable[str]) -> Iterator[Json]:
    """The JSON objects of a stream. Comments, `[DONE]` and a half-sent event are passed over."""
    data: list[str] = []
    for line in [*lines, ""]:
        if line.startswith("data:"):
            data.append(line[5:])
        elif data and not line.strip():
            payload = None
            with suppress(ValueError, RecursionError):
                payload = json.loads("\n".join(data))
            data = []
            if isinstance(payload, dict):
                yield payload


def join_stream(api: str, events: list[Json]) -> Json:
    for event in events:
        if event.get("error") or event.get("type") == "error":
            return {"error": event.get("error") or event, "usage": event.get("usage")}
    try:
        return JOINERS[api](events)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise NoAnswer(f"the stream is not in the {api} format") from None


def join_chat(events: list[Json]) -> Json:
    body: Json = {}
    first: Json = {}
    text: list[str] = []
    calls: defaultdict[Any, Json] = defaultdict(lambda: {"arguments": []})
    for event in events:
        body |= present(event, "model", "usage")
        for choice in event.get("choices") or ():
            if choice.get("index"):
                continue
            first |= present(choice, "finish_reason", "error")
            delta = section(choice, "delta")
            text.append(delta.get("content") or "")
            for piece in delta.get("tool_calls") or ():
                function, call = section(piece, "function"), calls[piece.get("index")]
                call |= present(piece, "id") | present(function, "name")
                call["arguments"].append(function.get("arguments") or "")
    tool_calls = [
        {"id": call.get("id"), "function": call | {"arguments": "".join(call["arguments"])}}
        for call in calls.values()
    ]
    first["message"] = {"content": "".join(text), "tool_calls": tool_calls}
    return body | {"choices": [first]}


def join_responses(events: list[Json]) -> Json:
    endings = ("response.completed", "response.incomplete", "response.failed")
    closing = [event["response"] for event in events if event.get("type") in endings]
    return dict(closing[-1]) if closing else {"output": []}


def join_anthropic(events: list[Json]) -> Json:
    body: Json = {}
    blocks: dict[Any, Json] = {}
    pieces: defaultdict[Any, list[str]] = defaultdict(list)
    for event in events:
        delta = section(event, "delta")
        match event.get("type"):
            case "message_start":
                body = dict(event["message"])
            case "content_block_start":
                blocks[event["index"]] = dict(event["content_block"])
            case "content_block_delta":
                pieces[event["index"]].append(delta.get("text") or delta.get("partial_json") or "")
            case "message_delta":
                usage = section(event, "usage")
                body["usage"] = section(body, "usage") | present(usage, *usage)
                body |= present(delta, "stop_reason")
    for index, block in blocks.items():
        if joined := "".join(pieces[index]):
            block["text" if block["type"] == "text" else "input"] = joined
    return body | {"content": list(blocks.values())}


def join_gemini(events: list[Json]) -> Json:
    body: Json = {}
    first: Json = {"content": {"parts": []}}
    for event in events:
        body |= present(event, "modelVersion", "usageMetadata", "promptFeedback")
        for candidate in (event.get("candidates") or ())[:1]:
            first |= present(candidate, "finishReason")
            first["content"]["parts"] += section(candidate, "content").get("parts", ())
    return body | {"candidates": [first]}


def present(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if source.get(key)}


JOINERS: dict[str, Callable[[list[Json]], Json]] = {
    "chat": join_chat,
    "responses": join_responses,
    "anthropic": join_anthropic,
    "gemini": join_gemini,
}
