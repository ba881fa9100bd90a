"""Replies in each provider's format: the text "Hi there", one tool call, 12 tokens in and 7 out."""

import gzip
import json
import struct
import zlib
from base64 import b64encode
from urllib.parse import unquote

from .server import Response, completion, events

ARGUMENTS = {"order_id": 7}
PIECES = ['{"order_', 'id": 7}']
TEXT = ["Hi", " there"]
VECTOR = [0.5, 0.25]


def chat(streamed):
    call = {"id": "c1", "type": "function", "function": {"name": "lookup", "arguments": ""}}
    if not streamed:
        call["function"]["arguments"] = json.dumps(ARGUMENTS)
        return completion("Hi there", cost=None, tokens=(12, 7), tool_calls=[call])
    deltas = [{"role": "assistant", "content": piece} for piece in TEXT]
    deltas.append({"tool_calls": [{"index": 0, **call}]})
    for piece in PIECES:
        deltas.append({"tool_calls": [{"index": 0, "function": {"name": "", "arguments": piece}}]})
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": "tool_calls"})
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 12, "completion_tokens": 7, "total_tokens": 19}
    chunks = [chunk | {"choices": [choice]} for choice in choices]
    return events(*chunks, chunk | {"choices": [], "usage": usage})


def responses(streamed):
    output = [
        {
            "type": "message",
            "content": [{"type": "output_text", "text": "Hi there", "annotations": []}],
        },
        {
            "type": "function_call",
            "call_id": "c1",
            "name": "lookup",
            "arguments": json.dumps(ARGUMENTS),
        },
    ]
    usage = {"input_tokens": 12, "output_tokens": 7}
    body = {"id": "r1", "model": "m", "status": "completed", "output": output, "usage": usage}
    body["created_at"] = 1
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


def completions(streamed):
    """It has no tools."""
    usage = {"prompt_tokens": 12, "completion_tokens": 7, "total_tokens": 19}

    def body(text, finish=None, **more):
        choice = {"index": 0, "text": text, "finish_reason": finish}
        return {"object": "text_completion", "model": "m", "choices": [choice], **more}

    if not streamed:
        return body("Hi there", "stop", usage=usage)
    return events(*map(body, TEXT), body("", "stop", usage=usage))


def aws_frame(kind, payload, message_type="event"):
    """Written apart from the plugin's own encoder, and checked by botocore in the stacks' tests."""
    named = {":message-type": message_type, f":{message_type}-type": kind}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name.encode(), 7, len(value)) + value.encode()
        for name, value in named.items()
    )
    body = json.dumps(payload | {"p": "abcdef"}).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def aws_stream(frames):
    return Response(iter(frames), headers={"Content-Type": "application/vnd.amazon.eventstream"})


def converse(streamed, text=TEXT):
    use = {"toolUseId": "t1", "name": "lookup"}
    usage = {"inputTokens": 12, "outputTokens": 7, "totalTokens": 19}
    metadata = {"usage": usage, "metrics": {"latencyMs": 1}}
    if not streamed:
        content = [{"text": "".join(text)}, {"toolUse": use | {"input": ARGUMENTS}}]
        message = {"role": "assistant", "content": content}
        return {"output": {"message": message}, "stopReason": "tool_use", **metadata}

    def block(stage, index, **more):
        return aws_frame(f"contentBlock{stage}", {"contentBlockIndex": index, **more})

    return aws_stream(
        [
            aws_frame("messageStart", {"role": "assistant"}),
            *(block("Delta", 0, delta={"text": piece}) for piece in text),
            block("Stop", 0),
            block("Start", 1, start={"toolUse": use}),
            *(block("Delta", 1, delta={"toolUse": {"input": piece}}) for piece in PIECES),
            block("Stop", 1),
            aws_frame("messageStop", {"stopReason": "tool_use"}),
            aws_frame("metadata", metadata),
        ]
    )


def anthropic_on_bedrock(streamed):
    if not streamed:
        return anthropic(False)
    payloads = [event.partition(b"data: ")[2].strip() for event in anthropic(True).body]
    return aws_stream([aws_frame("chunk", {"bytes": b64encode(p).decode()}) for p in payloads])


def interactions(streamed):
    usage = {"total_input_tokens": 12, "total_output_tokens": 4, "total_thought_tokens": 3}
    body = {"id": "i1", "model": "m", "status": "requires_action", "usage": usage}
    said = {"type": "model_output", "content": [{"type": "text", "text": "Hi there"}]}
    call = {"type": "function_call", "id": "c1", "name": "lookup", "arguments": ARGUMENTS}
    if not streamed:
        return body | {"steps": [{"type": "thought", "signature": "c2ln"}, said, call]}

    def step(index, start, deltas):
        yield {"event_type": "step.start", "index": index, "step": start}
        yield from ({"event_type": "step.delta", "index": index, "delta": d} for d in deltas)
        yield {"event_type": "step.stop", "index": index}

    arguments = [{"type": "arguments_delta", "arguments": piece} for piece in PIECES]
    return events(
        {"event_type": "interaction.created", "interaction": {"id": "i1", "status": "in_progress"}},
        *step(0, {"type": "model_output"}, [{"type": "text", "text": piece} for piece in TEXT]),
        *step(1, call | {"arguments": {}}, arguments),
        {"event_type": "interaction.completed", "interaction": body},
    )


def json_lines(*payloads):
    lines = (f"{json.dumps(payload)}\n".encode() for payload in payloads)
    return Response(lines, headers={"Content-Type": "application/x-ndjson"})


OLLAMA_END = {"done": True, "done_reason": "stop", "prompt_eval_count": 12, "eval_count": 7}


def ollama_chat(streamed, text=TEXT):
    def body(content, **more):
        message = {"role": "assistant", "content": content, **more}
        return {"model": "m", "message": message, "done": False}

    calls = [{"function": {"name": "lookup", "arguments": ARGUMENTS}}]
    if not streamed:
        return body("".join(text), tool_calls=calls) | OLLAMA_END
    return json_lines(*map(body, text), body("", tool_calls=calls), body("") | OLLAMA_END)


def ollama_generate(streamed):
    """It has no tools."""
    if not streamed:
        return {"model": "m", "response": "Hi there", **OLLAMA_END}
    pieces = [{"model": "m", "response": piece, "done": False} for piece in TEXT]
    return json_lines(*pieces, {"model": "m", "response": "", **OLLAMA_END})


COHERE_USAGE = {
    "billed_units": {"input_tokens": 12, "output_tokens": 7},
    "tokens": {"input_tokens": 90, "output_tokens": 20},
}


def cohere(streamed):
    end = {"finish_reason": "TOOL_CALL", "usage": COHERE_USAGE}
    call = {"id": "c1", "type": "function", "function": {"name": "lookup", "arguments": ""}}
    if not streamed:
        call["function"]["arguments"] = json.dumps(ARGUMENTS)
        content = [{"type": "text", "text": "Hi there"}]
        message = {"role": "assistant", "content": content, "tool_calls": [call]}
        return {"id": "c", "message": message, **end}

    def event(kind, **message):
        return {"type": kind, "index": 0, "delta": {"message": message}}

    return events(
        event("message-start", role="assistant"),
        event("content-start", content={"type": "text", "text": ""}),
        *(event("content-delta", content={"text": piece}) for piece in TEXT),
        event("tool-call-start", tool_calls=call),
        *(event("tool-call-delta", tool_calls={"function": {"arguments": p}}) for p in PIECES),
        {"type": "message-end", "delta": end},
    )


def cohere_v1(streamed):
    calls = [{"name": "lookup", "parameters": ARGUMENTS}]
    end = {"finish_reason": "COMPLETE"}
    body = {"text": "Hi there", "tool_calls": calls, "meta": COHERE_USAGE, **end}
    if not streamed:
        return body
    pieces = [{"event_type": "text-generation", "text": piece} for piece in TEXT]
    return json_lines(*pieces, {"event_type": "stream-end", "response": body, **end})


# By the end of the path. Each has 12 tokens in and none out.
EMBEDDINGS = {
    "/embeddings": {
        "id": "e1",
        "object": "list",
        "model": "m",
        "data": [{"object": "embedding", "index": 0, "embedding": VECTOR}],
        "usage": {"prompt_tokens": 12, "completion_tokens": 0, "total_tokens": 12},
    },
    ":batchEmbedContents": {
        "embeddings": [{"values": VECTOR}],
        "usageMetadata": {"promptTokenCount": 12},
    },
    ":embedContent": {"embedding": {"values": VECTOR}, "usageMetadata": {"promptTokenCount": 12}},
    ":predict": {
        "predictions": [{"embeddings": {"values": VECTOR, "statistics": {"token_count": 12}}}]
    },
    "/api/embed": {"model": "m", "embeddings": [VECTOR], "prompt_eval_count": 12},
    "/v2/embed": {
        "id": "e1",
        "embeddings": {"float": [VECTOR]},
        "meta": {"billed_units": {"input_tokens": 12}},
    },
    "embed-text-v2:0/invoke": {"embedding": VECTOR, "inputTextTokenCount": 12},
}
CHATS = {
    "/chat/completions": chat,
    "/completions": completions,
    "/responses": responses,
    "/messages": anthropic,
    "awPredict": anthropic,
    "/invoke": anthropic_on_bedrock,
    "/invoke-with-response-stream": anthropic_on_bedrock,
    "/converse": converse,
    "/converse-stream": converse,
    "enerateContent": gemini,
    "/interactions": interactions,
    "/api/chat": ollama_chat,
    "/api/generate": ollama_generate,
    "/v2/chat": cohere,
    "/v1/chat": cohere_v1,
}


def any_provider(request):
    """Answers by the path. Plain replies are compressed if the client allows, as real ones are."""
    path = unquote(request.path.partition("?")[0])
    reply = next((body for end, body in EMBEDDINGS.items() if path.endswith(end)), None)
    if reply is None:
        answer = next(answer for end, answer in CHATS.items() if path.endswith(end))
        reply = answer(request.json.get("stream", "stream" in path or path.startswith("/api/")))
    if isinstance(reply, Response) or "gzip" not in request.headers.get("accept-encoding", ""):
        return reply
    return Response(gzip.compress(json.dumps(reply).encode()), headers={"Content-Encoding": "gzip"})
