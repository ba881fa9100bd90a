"""Replies in each provider's format: the text "Hi there", one tool call, 12 tokens in and 7 out."""

import gzip
import json

from .server import Response, completion, events

ARGUMENTS = {"order_id": 7}
TEXT = ["Hi", " there"]


def chat(streamed):
    call = {"id": "c1", "type": "function", "function": {"name": "lookup", "arguments": ""}}
    if not streamed:
        call["function"]["arguments"] = json.dumps(ARGUMENTS)
        return completion("Hi there", cost=None, tokens=(12, 7), tool_calls=[call])
    deltas = [{"role": "assistant", "content": piece} for piece in TEXT]
    deltas.append({"tool_calls": [{"index": 0, **call}]})
    for piece in ('{"order_', 'id": 7}'):
        deltas.append({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
    chunks = [{"model": "m", "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]})
    return events(*chunks, {"choices": [], "usage": {"prompt_tokens": 12, "completion_tokens": 7}})


def responses(streamed):
    output = [
        {"type": "message", "content": [{"type": "output_text", "text": "Hi there"}]},
        {"type": "function_call", "name": "lookup", "arguments": json.dumps(ARGUMENTS)},
    ]
    usage = {"input_tokens": 12, "output_tokens": 7}
    body = {"id": "r1", "model": "m", "status": "completed", "output": output, "usage": usage}
    if not streamed:
        return body
    deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in TEXT]
    return events(*deltas, {"type": "response.completed", "response": body}, done=False)


def anthropic(streamed):
    usage = {"input_tokens": 2, "cache_read_input_tokens": 10, "output_tokens": 7}
    body = {"id": "a1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    use = {"type": "tool_use", "id": "t1", "name": "lookup", "input": ARGUMENTS}
    if not streamed:
        content = [{"type": "text", "text": "Hi there"}, use]
        return body | {"content": content, "stop_reason": "tool_use"}

    def block(index, start, deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}

    partial = {"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}
    opening = body | {"content": [], "usage": usage | {"output_tokens": 1}}
    return events(
        {"type": "message_start", "message": opening},
        *block(0, {"type": "text", "text": ""}, [{"type": "text_delta", "text": t} for t in TEXT]),
        *block(1, use | {"input": {}}, [partial]),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": {"output_tokens": 7},
        },
        {"type": "message_stop"},
        done=False,
    )


def gemini(streamed):
    def body(parts, **more):
        candidate = {"content": {"role": "model", "parts": parts}, **more}
        usage = {"promptTokenCount": 12, "candidatesTokenCount": 4, "thoughtsTokenCount": 3}
        return {"modelVersion": "m", "candidates": [candidate], "usageMetadata": usage}

    parts = [*({"text": t} for t in TEXT), {"functionCall": {"name": "lookup", "args": ARGUMENTS}}]
    if not streamed:
        return body(parts, finishReason="STOP")
    return events(body(parts[:1]), body(parts[1:], finishReason="STOP"), done=False)


def any_provider(request):
    """Plain replies are compressed, as real ones are."""
    path = request.path.partition("?")[0]
    formats = {"completions": chat, "responses": responses, "messages": anthropic}
    answer = formats.get(path.rpartition("/")[2], gemini)
    reply = answer(request.json.get("stream") or ":stream" in path)
    if isinstance(reply, Response):
        return reply
    return Response(gzip.compress(json.dumps(reply).encode()), headers={"Content-Encoding": "gzip"})
