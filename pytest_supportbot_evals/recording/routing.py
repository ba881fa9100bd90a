"""What becomes of each HTTP request that is made in a scope."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from ..core.errors import EvalError
from . import credentials, housekeeping, outages
from .adapters.own_servers import ROW_HEADER
from .adapters.seam import Request, Route
from .exchange import Exchange, OwnServerExchange
from .outgoing import Outgoing
from .scope import Scope, current, open_scopes
from .writes import is_write

if TYPE_CHECKING:
    from .call import Call
    from .run_context import RunContext

SHARED_THREAD = (
    "it came from a thread that serves several rows at once. Hand that thread its jobs through a "
    "queue.Queue or a ThreadPoolExecutor, or run with --eval-concurrency=1."
)
UNREADABLE_ENCODING = re.compile("br|zstd")


def choose_route(scope: Scope, request: Request) -> Route:
    if request.headers.get("upgrade", "").lower() == "websocket":
        return Route(guarded=True)
    session, sent = scope.session, Outgoing(request)
    run, target = session.run, sent.target
    run.redactor.learn_all(target.credentials)
    run.redactor.learn_all(credentials_in(request.headers))
    if failed := outages.failed_call(session, "http", sent.stored, sent.model, request.url):
        return in_outage(failed, request)
    if run.passthrough.is_own_server(target.host, target.port):
        session.unrecorded.add((request.method, target.path))
        own = through(OwnServerExchange(session, sent)) if sent.model else Route()
        own.headers[ROW_HEADER] = str(id(scope))
        return own
    if run.passthrough.lists(target.host, target.port):
        if run.settings.dry_run and is_write(sent.stored):
            reason = f"a dry run sends no {request.method} to {target.address}"
            raise session.blocked_by(EvalError(f"Not sent: {reason}.", reason=reason))
        if sent.model:
            return through(Exchange(session, sent, live=True))
        session.unrecorded.add((request.method, target.path))
        if not (scope.models_only or housekeeping.is_trace_upload(sent)):
            count_if_write(run, sent)
        return Route()
    if sent.model:
        run.passthrough.models.add(target.address)
    elif route := housekeeping.route(scope, sent):
        return route
    elif scope.models_only:
        return Route()
    shared = scope in open_scopes and current() is None
    if why := SHARED_THREAD if shared else session.mode != "live" and scope.refusal:
        message = f"The request to {target.address} has not been recorded, and cannot be: {why}"
        reason = "call from a shared thread" if shared else "call outside its row"
        raise session.blocked_by(EvalError(message, reason=reason))
    frozen = not sent.model and run.is_frozen(target.host, target.port)
    exchange = Exchange(session, sent, frozen=frozen)
    if exchange.call.live and not sent.model:
        count_if_write(run, sent)
    return through(exchange)


def count_if_write(run: RunContext, sent: Outgoing) -> None:
    if is_write(sent.stored):
        run.writes.append(f"{sent.request.method} {sent.target.address}")


def in_outage(call: Call, request: Request) -> Route:
    assert call.outage is not None
    if not call.outage.status:
        raise request.timeout()
    body = json.dumps({"error": {"message": str(call.error)}}).encode()
    # An SDK that reads the header need not sleep between its retries.
    headers = {"content-type": "application/json", "retry-after-ms": "1"}
    return Route(answer=(call.outage.status, headers, iter([body])))


def through(exchange: Exchange) -> Route:
    if not exchange.call.live:
        return Route(answer=exchange.stored())
    request = exchange.sent.request
    unreadable = UNREADABLE_ENCODING.search(request.headers.get("accept-encoding", ""))
    headers = {"accept-encoding": "gzip"} if request.raw and unreadable else None
    return Route(exchange=exchange, headers=headers)


def credentials_in(headers: dict[str, str]) -> list[str]:
    return [*credentials.in_headers((n, v) for n, v in headers.items() if may_be_credential(n))]


@lru_cache(maxsize=1024)
def may_be_credential(header: str) -> bool:
    """SDKs send the same twenty headers with every request."""
    return any(credentials.in_headers([(header, "session=0123456789abcdef")]))
