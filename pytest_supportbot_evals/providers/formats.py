"""Reading the reply bodies of OpenAI Chat and Responses, Anthropic, Gemini and decision models."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from .reply import Reply, Tokens, ToolCall

Json = dict[str, Any]

GEMINI_PATH = re.compile(r"/models/([^/:]+):(?:stream)?[gG]enerateContent$")
PATH_ENDINGS = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
    "/embeddings": "embeddings",
    "/systemone": "decisions",
    "/alpha/decisions": "decisions",
}


class NoAnswer(Exception):
    """A body with status 200 that holds an error, or nothing that can be read."""

    def __init__(self, message: str, error: Any = None) -> None:
        super().__init__(message)
        self.error = error


def recognise(path: str, body: Any) -> tuple[str, str] | None:
    """The format and model of a request, if it is one to a model."""
    if gemini := GEMINI_PATH.search(path):
        return "gemini", gemini[1]
    if isinstance(body, dict) and isinstance(body.get("model"), str):
        for ending, api in PATH_ENDINGS.items():
            if path.endswith(ending):
                return api, body["model"]
        if body.keys() & {"messages", "prompt", "input"}:
            return "other", body["model"]
    return None


def read_reply(api: str, body: Any) -> Reply:
    if api == "other":  # a model call all the same, so its cost is unknown and not zero
        return Reply(cost=billed(body))
    if not isinstance(body, dict):
        raise NoAnswer(f"the reply is not a JSON object: {str(body).strip()[:200]!r}")
    if body.get("error"):
        raise NoAnswer("the reply holds an error", body["error"])
    try:
        reply = READERS[api](body)
    except (LookupError, TypeError, AttributeError):
        raise NoAnswer(f"the reply is not in the {api} format: {str(body)[:200]}") from None
    reply.body = body
    reply.model = str(body.get("model") or body.get("modelVersion") or "") or None
    reply.cost = billed(body)
    return reply


def billed(body: Any) -> float | None:
    """The provider's own figure. With the caller's own upstream key there are two bills."""
    usage = section(body, "usage")
    cost = amount(usage.get("cost"))
    if cost is not None and usage.get("is_byok") is True:
        cost += amount(section(usage, "cost_details").get("upstream_inference_cost")) or 0
    return cost


def amount(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < math.inf else None


def section(body: Any, key: str) -> Json:
    found = body.get(key) if isinstance(body, dict) else None
    return found if isinstance(found, dict) else {}


def count(usage: Json, *keys: str) -> int | None:
    known = [usage[key] for key in keys if amount(usage.get(key)) is not None]
    return int(sum(known)) if known else None


def read_chat(body: Json) -> Reply:
    first = body["choices"][0]
    if first.get("error") or first.get("finish_reason") == "error":
        raise NoAnswer("the reply ended in an error", first.get("error"))
    message, usage = first["message"], section(body, "usage")
    content = message.get("content") or message.get("refusal") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return Reply(
        text=content,
        tool_calls=[
            ToolCall.read(call.get("id"), function.get("name"), function.get("arguments"))
            for call in message.get("tool_calls") or ()
            for function in [section(call, "function")]
        ],
        usage=Tokens(
            count(usage, "prompt_tokens"),
            count(usage, "completion_tokens"),
            count(section(usage, "prompt_tokens_details"), "cached_tokens"),
        ),
        finish_reason=first.get("finish_reason"),
        refused=bool(message.get("refusal")) or first.get("finish_reason") == "content_filter",
    )


def read_responses(body: Json) -> Reply:
    output, usage = body["output"], section(body, "usage")
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    return Reply(
        text="".join(part["text"] for part in parts if part["type"] == "output_text"),
        tool_calls=[
            ToolCall.read(item.get("call_id"), item["name"], item.get("arguments"))
            for item in output
            if item["type"] == "function_call"
        ],
        usage=Tokens(
            count(usage, "input_tokens"),
            count(usage, "output_tokens"),
            count(section(usage, "input_tokens_details"), "cached_tokens"),
        ),
        finish_reason=body.get("status"),
    )


def read_anthropic(body: Json) -> Reply:
    blocks, usage = body["content"], section(body, "usage")
    return Reply(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        tool_calls=[
            ToolCall.read(block.get("id"), block["name"], block.get("input"))
            for block in blocks
            if block["type"] == "tool_use"
        ],
        usage=Tokens(
            count(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            count(usage, "output_tokens"),
            count(usage, "cache_read_input_tokens"),
            count(usage, "cache_creation_input_tokens"),
        ),
        finish_reason=body.get("stop_reason"),
    )


def read_gemini(body: Json) -> Reply:
    blocked = section(body, "promptFeedback").get("blockReason")
    first = {"finishReason": blocked} if blocked else body["candidates"][0]
    parts, usage = section(first, "content").get("parts", ()), section(body, "usageMetadata")
    calls = [part["functionCall"] for part in parts if "functionCall" in part]
    return Reply(
        text="".join(part.get("text", "") for part in parts if not part.get("thought")),
        tool_calls=[ToolCall.read(c.get("id"), c["name"], c.get("args")) for c in calls],
        usage=Tokens(
            count(usage, "promptTokenCount"),
            count(usage, "candidatesTokenCount", "thoughtsTokenCount"),
            count(usage, "cachedContentTokenCount"),
        ),
        finish_reason=first.get("finishReason"),
    )


def read_embeddings(body: Json) -> Reply:
    return Reply(usage=Tokens(count(section(body, "usage"), "prompt_tokens", "input_tokens"), 0))


def read_decisions(body: Json) -> Reply:
    if not isinstance(body["answers"], dict):
        raise TypeError
    usage = section(body, "usage")
    return Reply(usage=Tokens(count(usage, "input_tokens"), count(usage, "output_tokens")))


READERS: dict[str, Callable[[Json], Reply]] = {
    "chat": read_chat,
    "responses": read_responses,
    "anthropic": read_anthropic,
    "gemini": read_gemini,
    "embeddings": read_embeddings,
    "decisions": read_decisions,
}
