"""Traffic that belongs to no row: whichever row comes first, or is running, happens to send it."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.files import digest
from . import credentials
from .adapters.seam import Route
from .exchange import Exchange
from .protocol import MCP_SESSION
from .session import RecordingSession
from .stand_in_keys import STAND_IN

if TYPE_CHECKING:
    from .outgoing import Outgoing
    from .scope import Scope

# The OpenAI Agents SDK, LangSmith, Langfuse and Sentry.
TRACE_UPLOAD = re.compile(
    r"(/traces/ingest|/runs/multipart|/api/public/(ingestion|otel/v1/traces)|/api/\d+/envelope/)$"
)
OTLP_UPLOAD = re.compile(r"/v1/(traces|metrics|logs)$")
OTLP_FIELDS = {"resourceSpans", "resourceMetrics", "resourceLogs"}
LANGSMITH_UPLOAD = re.compile(r"(/info|/runs(/batch|/[\da-f-]{36})?)$")
TELEMETRY_HOST = re.compile(r"(^|\.)(i\.posthog\.com|telemetry\.crewai\.com)$")
# LiteLLM and DSPy refresh these on first use, and fall back on the copy that they ship with.
MODEL_TABLES = ("/model_prices_and_context_window.json", "/anthropic_beta_headers_config.json")
# Frameworks ask Ollama about a model once in a process.
MODEL_LOOKUP = "/api/show"
INSTANCE_METADATA = re.compile(
    r"/latest/(api/token|meta-data/.*)|/computeMetadata/v1.*|/metadata/identity/oauth2/token"
)
# Grants by which a program signs in. A user's `password` or `authorization_code` is a row's own.
GRANT = re.compile(r"client_credentials|refresh_token|urn:.*:(jwt-bearer|token-exchange)")
FOR_A_MODEL = re.compile(r"jwt-bearer|googleapis\.com|cognitiveservices")
# It is short-lived, so that a client which ordinary tests share fetches a real one for them.
MADE_UP_TOKEN = {"access_token": STAND_IN, "token_type": "Bearer", "expires_in": 60}


def route(scope: Scope, sent: Outgoing) -> Route | None:
    """None for a request that is not housekeeping."""
    replaying = scope.session.mode == "replay"
    if is_trace_upload(sent):
        protobuf = "protobuf" in sent.request.headers.get("content-type", "")
        return answered(200, None if protobuf else {}) if replaying else Route()
    if INSTANCE_METADATA.fullmatch(sent.target.path) or "metadata-flavor" in sent.request.headers:
        return answered(404, None) if replaying and not scope.models_only else Route()
    if sent.target.path.endswith(MODEL_TABLES):
        # The table shapes requests, so a recording must be made with the copy that a replay has.
        return Route() if scope.session.mode == "live" or scope.models_only else answered(404, None)
    if MCP_SESSION in sent.request.headers and sent.request.method in ("GET", "DELETE"):
        # A session's notices, and its end.
        offline = replaying or scope.session.run.is_frozen(sent.target.host, sent.target.port)
        return answered(405, None) if offline else Route()
    if is_token_fetch(sent.stored):
        return token_route(scope, sent)
    if sent.target.path.endswith(MODEL_LOOKUP) and scope.session.mode != "live":
        path = shared_file(scope.session, "lookup", sent.stored)
        if path.exists() if replaying else not scope.refusal:  # format 1 has it with its row
            return shared_route(scope.session, sent, path, "lookup")
    return None


def answered(status: int, body: Any) -> Route:
    content = b"" if body is None else json.dumps(body).encode()
    return Route(answer=(status, {"content-type": "application/json"}, iter([content])))


def is_trace_upload(sent: Outgoing) -> bool:
    path, headers, method = sent.target.path, sent.request.headers, sent.request.method
    if OTLP_UPLOAD.search(path):
        as_json = isinstance(sent.content, dict) and sent.content.keys() & OTLP_FIELDS
        return bool(as_json) or "protobuf" in headers.get("content-type", "")
    if headers.get("user-agent", "").startswith("langsmith") and LANGSMITH_UPLOAD.search(path):
        return method != "GET" or path.endswith("/info")
    return method == "POST" and bool(
        TRACE_UPLOAD.search(path) or TELEMETRY_HOST.search(sent.target.host)
    )


def is_housekeeping(request: dict[str, Any]) -> bool:
    """Format 1 stored it with whichever row was running."""
    uploads = (TRACE_UPLOAD, OTLP_UPLOAD)
    by_path = any(each.search(request["path"]) for each in uploads)
    is_langsmith = "langchain.com" in request.get("host", "")
    return bool(
        by_path
        or is_langsmith
        or TELEMETRY_HOST.search(request.get("host", ""))
        or is_token_fetch(request)
        or request["path"].endswith(MODEL_LOOKUP)
    )


def is_token_fetch(request: dict[str, Any]) -> bool:
    """`request` is as a cassette holds it."""
    fields = request.get("form") or request.get("json")
    return isinstance(fields, dict) and bool(GRANT.fullmatch(str(fields.get("grant_type"))))


def token_route(scope: Scope, sent: Outgoing) -> Route:
    """A live call needs a real token, so only a replay is given the recorded reply."""
    session, fields = scope.session, sent.content
    signed = [fields.get("assertion"), fields.get("client_assertion")]
    session.run.redactor.learn_all([*credentials.in_body(fields), *map(str, filter(None, signed))])
    asked = {name: fields[name] for name in ("grant_type", "scope", "audience") if name in fields}
    request = {"method": sent.request.method, **sent.target.stored, "form": asked}
    if session.mode == "live" or (scope.models_only and not FOR_A_MODEL.search(str(request))):
        return Route()
    if scope.models_only or scope.refusal:
        return answered(200, MADE_UP_TOKEN) if session.mode == "replay" else Route()
    path = shared_file(session, "token", request)
    if session.mode == "replay" and not path.exists():
        return answered(200, MADE_UP_TOKEN)
    if session.mode == "record" and path.exists():
        return Route()
    sent.stored = request
    return shared_route(session, sent, path, "token")


def shared_route(session: RecordingSession, sent: Outgoing, path: Path, kind: str) -> Route:
    """The request has a file of its own, from which any row replays it."""
    own = RecordingSession(session.run, str(path), {"scope": kind}, session.command)
    exchange = SharedExchange(own, sent)
    return Route(exchange=exchange) if exchange.call.live else Route(answer=exchange.stored())


def shared_file(session: RecordingSession, kind: str, request: dict[str, Any]) -> Path:
    name = digest(json.dumps(request))
    cassette, folder = Path(session.path or ""), session.settings.cassettes
    if cassette.is_relative_to(folder):
        return Path(folder, "_fixtures", f"_{kind}s", f"{name}.json")
    return cassette.with_suffix(f".{kind}-{name}.json")  # `use_cassette` has no folder


class SharedExchange(Exchange):
    def closed(self, *, early: bool = True) -> None:
        if not self.call.finished:
            super().closed(early=early)
            self.session.save(whole=not self.session.fault())
