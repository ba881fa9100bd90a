"""urllib3 1.26 and 2, on which requests and boto3 send."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ....core.internals import response_under_urllib3
from ...scope import let_through, watching
from ..patching import Patches
from ..seam import CHUNK, Request, lower_case, route_of, whole_body
from .http_client import absolute, arriving, response_of, teed, with_headers


def install(urllib3: Any, patches: Patches) -> None:
    positional = list(inspect.signature(urllib3.HTTPConnectionPool.urlopen).parameters)[1:]
    errors = urllib3.exceptions

    def urlopen(original: Callable[..., Any], pool: Any, /, *args: Any, **options: Any) -> Any:
        if not watching():
            with let_through():
                return original(pool, *args, **options)
        options |= zip(positional, args, strict=False)
        method, url, retries = options["method"], options["url"], options.get("retries")
        if not isinstance(retries, urllib3.Retry):
            retries = urllib3.Retry.from_int(retries, default=pool.retries)
        if options.get("body") is not None:
            options["body"], options["body_pos"] = whole_body(options["body"]), None
        headers = pool.headers if options.get("headers") is None else options["headers"]

        def timeout() -> Any:
            return errors.ReadTimeoutError(pool, url, "Read timed out.")

        def again(**failure: Any) -> Any:
            """urllib3 retries below this hook, so for a made-up failure we do it here."""
            return pool.urlopen(**options | {"retries": retries.increment(method, url, **failure)})

        target, body = absolute(url, pool.scheme, pool.host, pool.port), options.get("body") or b""
        request = Request(method, target, lower_case(headers.items()), body, timeout, raw=True)
        try:
            route = route_of(request)
        except errors.ReadTimeoutError as problem:
            return again(error=problem)
        if route.answer:
            status, stored_headers, chunks = route.answer
            raw = response_of(method, status, None, stored_headers.items(), chunks)
            response = wrapped(raw, options, retries)
            if (status == 429 or status >= 500) and retries.is_retry(method, status):
                with suppress(() if retries.raise_on_status else errors.MaxRetryError):  # type: ignore[arg-type]
                    return again(response=response)
            return response
        sent = options | {"headers": with_headers(headers, route.headers)}
        if not route.exchange:
            with route.sending():
                return original(pool, **sent)
        with route.sending():
            inner = original(pool, **sent | {"preload_content": False, "release_conn": False})
        raw = teed(route.exchange, method, Held(inner), inner.headers.items(), chunks_of(inner))
        return wrapped(raw, options, inner.retries)

    def wrapped(raw: Any, options: dict[str, Any], retries: Any) -> Any:
        return urllib3.HTTPResponse(
            raw,
            raw.getheaders(),
            raw.status,
            version=raw.version,
            reason=raw.reason,
            preload_content=options.get("preload_content", True),
            decode_content=options.get("decode_content", True),
            original_response=raw,
            retries=retries,
            request_method=options["method"],
            request_url=options["url"],
        )

    patches.wrap(urllib3.HTTPConnectionPool, "urlopen", urlopen)


def chunks_of(inner: Any) -> Iterator[bytes]:
    """urllib3 waits for its buffer to fill, unless the body comes in chunks."""
    if inner.chunked:
        yield from inner.stream(CHUNK, decode_content=False)
    else:
        yield from arriving(response_under_urllib3(inner))
        inner.drain_conn()
        inner.release_conn()


class Held:
    """The live response, whose place in the pool is given back when it is closed."""

    def __init__(self, inner: Any) -> None:
        self.inner, self.status, self.reason = inner, inner.status, inner.reason

    def close(self) -> None:
        self.inner.close()
        self.inner.release_conn()
