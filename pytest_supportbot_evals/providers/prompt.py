"""What a request asks of a model, in one plain shape whatever its format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from ..core.plain import as_text
from .fields import Json, listed

if TYPE_CHECKING:
    from .wire_format import WireFormat

MEDIA = ("image", "audio", "video", "document", "file")


class Message(TypedDict):
    role: str  # system, user, assistant or tool. Each result of a tool is a message of its own.
    content: str
    tool_calls: NotRequired[list[Json]]  # each has a name and arguments
    name: NotRequired[str]  # of the tool, where its result says so


@dataclass
class Prompt:
    """`system`, `turns` and `tools` are the request's own objects, and are read only on demand."""

    format: WireFormat
    body: Json
    system: Any
    turns: Sequence[Any]
    tools: Any

    def messages(self, start: int = 0) -> list[Message]:
        """Those of `turns[start:]`. From 0, a system prompt that is kept apart comes first."""
        found = [message for turn in self.turns[start:] for message in self.format.messages(turn)]
        if self.system and not start:
            found.insert(0, {"role": "system", "content": text_of(self.system)})
        return found

    def tool_list(self) -> list[Json]:
        """Each has a name, a description and parameters."""
        return [tool for entry in listed(self.tools) for tool in described_tools(entry)]

    def settings(self) -> Json:
        """Everything else, such as the temperature."""
        read = ("model", *self.format.system_keys, *self.format.turn_keys, *self.format.tool_keys)
        return {key: value for key, value in self.body.items() if key not in read}


def text_of(content: Any) -> str:
    """The text of a message's parts. Any other part becomes a placeholder, such as `[image]`."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if not isinstance(content, dict):
        return "" if content is None else as_text(content)
    for key in ("text", "refusal", "json", "parts"):
        if key in content:
            return as_text(content[key]) if key == "json" else text_of(content[key])
    # A part is named by its type, or by its first key and the media type under it.
    key, inner = next(iter(content.items()), ("", None))
    media_type = inner.get("mimeType", inner.get("mime_type")) if isinstance(inner, dict) else None
    kind = str(content.get("type") or media_type or key)
    return f"[{next((name for name in MEDIA if name in kind), kind[:40])}]" if kind else ""


def tool_result(content: Any, name: Any = None) -> Message:
    """`content` is text, the parts of a message, or the tool's own data."""
    parts = isinstance(content, list) and all(
        isinstance(part, dict) and part.keys() & {"type", "text", "json", *MEDIA}
        for part in content
    )
    message: Message = {"role": "tool", "content": text_of(content) if parts else as_text(content)}
    if name:
        message["name"] = str(name)
    return message


def described_tools(entry: Any) -> list[Json]:
    if not isinstance(entry, dict):
        return []
    for key in ("function", "custom", "tools", "toolSpec", "functionDeclarations"):
        if inner := entry.get(key):
            return [tool for item in listed(inner) for tool in described_tools(item)]
    schemas = (value for key, value in entry.items() if key.startswith(("parameter", "input")))
    schema = next(schemas, None)
    if isinstance(schema, dict) and schema.keys() == {"json"}:
        schema = schema["json"]
    name = entry.get("name") or entry.get("type") or next(iter(entry), "")
    return [
        {"name": str(name), "description": text_of(entry.get("description")), "parameters": schema}
    ]
