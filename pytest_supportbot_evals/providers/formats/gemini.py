"""Gemini's generateContent, also on Vertex."""

from __future__ import annotations

from ..fields import Json, count, present, section
from ..prompt import Message, tool_result
from ..reply import Reply, Tokens
from ..tool_calls import calls_among
from ..wire_format import WireFormat


class Gemini(WireFormat):
    name = "gemini"
    path = "/(?:models|tunedModels|endpoints)/([^/:]+):(?:g|streamG)enerateContent"
    usage_flavors = ("default",)
    system_keys = ("systemInstruction", "system_instruction")
    turn_keys = ("contents",)

    def result_in(self, item: Json) -> Message | None:
        result = section(item, "functionResponse") or section(item, "function_response")
        return tool_result(result.get("response"), result.get("name")) if result else None

    def reply(self, body: Json) -> Reply:
        blocked = section(body, "promptFeedback").get("blockReason")
        first = {"finishReason": blocked} if blocked else body["candidates"][0]
        parts, usage = section(first, "content").get("parts", ()), section(body, "usageMetadata")
        asked = [part for part in parts if "functionCall" in part]
        in_pieces = any(part["functionCall"].get("willContinue") for part in asked)
        return Reply(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            tool_calls=calls_among(asked),
            usage=Tokens(
                count(usage, "promptTokenCount", "toolUsePromptTokenCount"),
                # Gemini leaves out a count that is zero.
                count(usage, "candidatesTokenCount", "thoughtsTokenCount")
                or (0 if usage else None),
                count(usage, "cachedContentTokenCount"),
            ),
            model=body.get("modelVersion"),
            finish_reason=first.get("finishReason"),
            unreadable="it streams a function's arguments in pieces" if in_pieces else None,
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        first: Json = {"content": {"parts": []}}
        for event in events:
            body |= present(event, "modelVersion", "usageMetadata", "promptFeedback")
            for candidate in event.get("candidates") or ():
                if not candidate.get("index"):
                    first |= present(candidate, "finishReason")
                    first["content"]["parts"] += section(candidate, "content").get("parts", ())
        return body | {"candidates": [first]}
