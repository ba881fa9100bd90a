"""OpenAI's Chat Completions, which Mistral, xAI, Azure and most other servers speak too."""

from __future__ import annotations

from typing import Any

from ...core.plain import as_text
from ..fields import Json, count, listed, present, section
from ..prompt import Message
from ..reply import NoAnswer, Reply, Tokens, ToolCall
from ..tool_calls import call_of, calls_among
from ..wire_format import UNNAMED, WireFormat

USUAL_KEYS = {"role", "content", "tool_calls", "tool_call_id", "annotations"}
USUAL_ROLES = ("system", "user", "assistant", "tool")


class OpenAIChat(WireFormat):
    name = "chat"
    path = "(?:/deployments/([^/]+))?/(?:chat|agents|fim)/completions"
    usage_flavors = ("chat", "default")
    tool_keys = ("tools", "functions")

    def model(self, in_path: str | None, body: Json) -> str | None:
        """A server with one model needs no name, and Azure has the name in the path."""
        return super().model(None, body) or in_path or (UNNAMED if body else None)

    def messages(self, turn: Any) -> list[Message]:
        """The usual turn is read directly, as a trace reads every one."""
        if not (isinstance(turn, dict) and turn.keys() <= USUAL_KEYS):
            return super().messages(turn)
        role, text, calls = turn.get("role"), turn.get("content") or "", turn.get("tool_calls")
        if role not in USUAL_ROLES or not isinstance(text, str):
            return super().messages(turn)
        message: Message = {"role": role, "content": text}
        if calls:
            message["tool_calls"] = [call.plain() for call in map(call_of, listed(calls)) if call]
        return [message]

    def reply(self, body: Json) -> Reply:
        first = body["choices"][0]
        if first.get("error") or first.get("finish_reason") == "error":
            raise NoAnswer("the reply ended in an error", first.get("error"))
        message = first["message"]
        calls = message.get("tool_calls") or listed(message.get("function_call") or None)
        return Reply(
            text=joined_text(message.get("content") or message.get("refusal")),
            tool_calls=calls_among(calls),
            usage=chat_tokens(section(body, "usage")),
            finish_reason=first.get("finish_reason"),
            refused=bool(message.get("refusal")) or first.get("finish_reason") == "content_filter",
        )

    def join(self, events: list[Json]) -> Json:
        body: Json = {}
        first: Json = {}
        text: list[str] = []
        refusal: list[str] = []
        calls = StreamedCalls()
        for event in events:
            body |= present(section(event, "x_groq"), "usage")
            body |= present(event, "model", "usage", "service_tier")
            for choice in event.get("choices") or ():
                if choice.get("index"):
                    continue
                first |= present(choice, "finish_reason", "error")
                delta = section(choice, "delta")
                text.append(joined_text(delta.get("content")))
                refusal.append(delta.get("refusal") or "")
                for piece in delta.get("tool_calls") or ():
                    calls.add(piece)
                if delta.get("function_call"):
                    calls.add({"function": delta["function_call"]})
        message = {
            "content": "".join(text),
            "refusal": "".join(refusal),
            "tool_calls": calls.whole(),
        }
        return body | {"choices": [first | {"message": message}]}


class StreamedCalls:
    """Tool calls from their pieces. Some servers leave `index` out, or give all calls the same."""

    def __init__(self) -> None:
        self.calls: list[Json] = []
        self.at_index: dict[Any, Json] = {}
        self.with_id: dict[Any, Json] = {}

    def add(self, piece: Json) -> None:
        function = section(piece, "function") or section(piece, "custom")
        given = present(piece, "id") | present(function, "name")
        arguments = as_text(function.get("arguments") or function.get("input") or "")
        index = piece.get("index")
        call = self.with_id.get(given.get("id")) if index is None else None
        call = call or self.at_index.get(index)
        if call is None or begins_another(call, given, arguments):
            call = {"arguments": []}
            self.calls.append(call)
        call |= given
        call["arguments"].append(arguments)
        self.at_index[index] = call
        if "id" in given:
            self.with_id[given["id"]] = call

    def whole(self) -> list[Json]:
        return [call | {"arguments": "".join(call["arguments"])} for call in self.calls]


def begins_another(call: Json, given: Json, arguments: str) -> bool:
    if "name" not in call or "name" not in given:
        return False
    if any(call.get(key, value) != value for key, value in given.items()):
        return True
    # The same tool again with no id to tell by, unless the arguments are still being written.
    if not arguments.lstrip().startswith("{"):
        return False
    so_far = ToolCall.read(None, "", "".join(call["arguments"]))
    return bool(so_far.raw_arguments) and so_far.arguments is not None


def joined_text(content: Any) -> str:
    """A reasoning model may send a list, with its thinking in parts of another type."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")


def chat_tokens(usage: Json) -> Tokens:
    given, written = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    if given is not None and written is not None:
        # xAI and Gemini count reasoning in the total only.
        written = max(written, (count(usage, "total_tokens") or 0) - given)
    details = section(usage, "prompt_tokens_details")
    return Tokens(
        given, written, count(details, "cached_tokens"), count(details, "cache_write_tokens")
    )
