"""What a client invents anew for each request, and so is not matched on."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .store.packing import CONVERSATIONS

Json = dict[str, Any]

TRACING = {"traceparent", "tracestate"}
TRACING_IN_META = {*TRACING, "baggage", "progressToken"}
TOOL_ID_FIELDS = ("tool_call_id", "tool_use_id", "toolUseId", "call_id", "id")
TOOL_TYPES = {"tool_use", "tool_result", "function_call", "function_call_output", "function_result"}
TOOL_BLOCKS = ("toolUse", "toolResult", "functionCall", "functionResponse")
MCP_SESSION = "mcp-session-id"
MCP_HANDSHAKE = ("initialize", "notifications/initialized")
MCP_METHOD = re.compile(r"initialize|ping|(server|tools|resources|prompts|notifications)/.*")


def normalised(request: Json) -> Json:
    """A copy to match on. `request` may be one message, as `{"messages": [message]}`."""
    copy: Json = with_plain_schemas(request)
    for holder, field in tool_ids(copy):
        holder[field] = "[id]"
    if is_json_rpc(copy.get("json")):
        copy["json"].pop("id", None)
    return copy


def with_plain_schemas(value: Any) -> Any:
    """The order of `properties` counts, as a model writes in that order. `required` has none."""
    if isinstance(value, list):
        return list(map(with_plain_schemas, value))
    if not isinstance(value, dict):
        return value
    copy = {name: with_plain_schemas(item) for name, item in value.items()}
    for name in TRACING & copy.keys():
        if isinstance(copy[name], str):
            del copy[name]
    if isinstance(meta := copy.get("_meta"), dict):
        copy["_meta"] = {name: meta[name] for name in meta.keys() - TRACING_IN_META}
        if not copy["_meta"]:
            del copy["_meta"]
    if is_object_schema(copy):
        copy["order of properties"] = ", ".join(copy["properties"])
        if isinstance(copy.get("required"), list):
            copy["required"] = sorted(copy["required"], key=str)
    return copy


def is_object_schema(value: Json) -> bool:
    properties = value.get("properties")
    if not isinstance(properties, dict):
        return False
    return "object" in str(value.get("type", "")).lower() or (
        "required" in value and all(isinstance(each, dict) for each in properties.values())
    )


def tool_ids(part: Json) -> Iterator[tuple[Json, str]]:
    """Where a conversation has the id of a tool call. A tool's own arguments are not looked at."""
    for message in dicts_in(part, *CONVERSATIONS):
        blocks = dicts_in(message, "content", "parts")
        holders = [
            *(each for each in (message, *blocks) if str(each.get("type")) in TOOL_TYPES),
            *([message] if message.get("role") == "tool" else []),
            *dicts_in(message, "tool_calls"),
            *(b[name] for b in blocks for name in TOOL_BLOCKS if isinstance(b.get(name), dict)),
        ]
        for holder in holders:
            yield from ((holder, f) for f in TOOL_ID_FIELDS if isinstance(holder.get(f), str))


def dicts_in(holder: Json, *names: str) -> list[Json]:
    lists = [holder[name] for name in names if isinstance(holder.get(name), list)]
    return [item for each in lists for item in each if isinstance(item, dict)]


def pairing(ids: list[str]) -> str:
    """Which result answers which call, whatever their ids are."""
    numbers: dict[str, int] = {}
    return ",".join(str(numbers.setdefault(each, len(numbers))) for each in ids)


def is_json_rpc(body: Any) -> bool:
    return isinstance(body, dict) and "jsonrpc" in body


def is_mcp(body: Any) -> bool:
    return is_json_rpc(body) and bool(MCP_METHOD.fullmatch(str(body.get("method", "ping"))))


def with_rpc_id(content: bytes, rpc_id: Any) -> bytes:
    """A recorded JSON-RPC response, or a stream that holds one, for the request of now."""

    def renumbered(text: bytes) -> bytes:
        with suppress(ValueError, RecursionError):
            message = json.loads(text.removeprefix(b"data:"))
            if is_json_rpc(message) and "method" not in message and message.get("id") != rpc_id:
                prefix = b"data: " if text.startswith(b"data:") else b""
                return prefix + json.dumps(message | {"id": rpc_id}).encode()
        return text

    return re.sub(rb"(?m)^data:[^\r\n]*", lambda line: renumbered(line[0]), renumbered(content))
