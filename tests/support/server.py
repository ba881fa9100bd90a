"""A loopback server that stands in for model providers and for a tool's own service."""

import json
import re
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COST = 0.001


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def prompt(self):
        return [m for m in self.json["messages"] if m["role"] == "user"][-1]["content"]


@dataclass
class Response:
    """`body` is JSON data, bytes, or a generator of bytes. With no status the connection drops."""

    body: object = b""
    status: int | None = 200
    headers: dict = field(default_factory=dict)


def completion(text, *, finish="stop", cost=COST, tokens=(10, 5), **message):
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    return {
        "id": f"reply-{time.time_ns()}",
        "object": "chat.completion",
        "created": time.time_ns() % 10**9,
        "model": "m",
        "choices": [{"index": 0, **choice}],
        "usage": usage | {"total_tokens": sum(tokens)} | ({} if cost is None else {"cost": cost}),
    }


def tool_call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": f"call-{time.time_ns()}", "type": "function", "function": function}


def failure(status, message="no luck", headers=None, **error):
    return Response({"error": {"code": status, "message": message, **error}}, status, headers or {})


def events(*payloads, done=True):
    def lines():
        for payload in payloads:
            name = f"event: {payload['type']}\n" if "type" in payload else ""
            yield f"{name}data: {json.dumps(payload)}\n\n".encode()
        if done:
            yield b"data: [DONE]\n\n"

    return Response(lines(), headers={"Content-Type": "text/event-stream"})


def chat_stream(pieces, finish="stop"):
    chunks = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]
    if finish:
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
        chunks.append({"choices": [], "usage": completion("")["usage"]})
    return events(*chunks, done=bool(finish))


class Server(ThreadingHTTPServer):
    """Answers with `respond(request)`: a Response, JSON data, or a model's text.

    By default it says what the prompt has between << and >>, and obeys [[status=500]],
    [[flaky=2]] (429 twice), [[sleep=0.1]] and [[count]] (how often it has seen the prompt).
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.origin = f"http://{self.address}"
        self.url = f"{self.origin}/v1"
        self.requests = []
        self.seen = Counter()
        self.in_flight = self.peak_in_flight = 0
        self.lock = threading.Lock()
        self.respond = self.echo

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def echo(self, request):
        prompt = request.prompt
        orders = dict(re.findall(r"\[\[(\w+)=?(.*?)\]\]", prompt))
        with self.lock:
            self.seen[prompt] += 1
            tries = self.seen[prompt]
        time.sleep(float(orders.get("sleep", 0)))
        if "status" in orders or tries <= int(orders.get("flaky", 0)):
            return failure(int(orders.get("status", 429)), headers={"Retry-After": "0"})
        said = re.search(r"<<(.*?)>>", prompt, re.DOTALL)
        text = str(tries) if "count" in orders else said[1] if said else "ok"
        return chat_stream(text) if request.json.get("stream") else text

    def answer_in_groups(self, size):
        """No call is answered until `size` are in flight."""
        barrier = threading.Barrier(size, timeout=30)
        self.respond = lambda request: (barrier.wait(), self.echo(request))[1]

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body)
        with server.lock:
            server.requests.append(request)
            server.in_flight += 1
            server.peak_in_flight = max(server.peak_in_flight, server.in_flight)
        try:
            answer = server.respond(request)
        finally:
            with server.lock:
                server.in_flight -= 1
        answer = completion(answer) if isinstance(answer, str) else answer
        with suppress(OSError):
            self.send(answer if isinstance(answer, Response) else Response(answer))

    do_GET = do_POST = serve

    def send(self, response):
        body = response.body
        body = json.dumps(body).encode() if isinstance(body, dict | list) else body
        if response.status is None:
            self.close_connection = True
            return
        self.send_response(response.status)
        framing = (
            {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        )
        for name, value in {
            "Content-Type": "application/json",
            **framing,
            **response.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *args):
        pass
