"""Gemini's generateContent."""

from __future__ import annotations

from ..fields import Json, count, present, section
from ..reply import Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class Gemini(WireFormat):
    name = "gemini"
    path = "/models/([^/:]+):(?:stream)?[gG]enerateContent"

    def reply(self, body: Json) -> Reply:
        blocked = section(body, "promptFeedback").get("blockReason")
        first = {"finishReason": blocked} if blocked else body["candidates"][0]
        parts, usage = section(first, "content").get("parts", ()), section(body, "usageMetadata")
        return Reply(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            tool_calls=calls_among(part for part in parts if "functionCall" in part),
            usage=Tokens(
                count(usage, "promptTokenCount"),
                count(usage, "candidatesTokenCount", "thoughtsTokenCount"),
                count(usage, "cachedContentTokenCount"),
            ),
            model=body.get("modelVersion"),
            finish_reason=first.get("finishReason"),
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        first: Json = {"content": {"parts": []}}
        for event in events:
            body |= present(event, "modelVersion", "usageMetadata", "promptFeedback")
            for candidate in (event.get("candidates") or ())[:1]:
                first |= present(candidate, "finishReason")
                first["content"]["parts"] += section(candidate, "content").get("parts", ())
        return body | {"candidates": [first]}
