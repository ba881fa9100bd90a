"""What a failed model call means: try again, give up on the row, or stop the run."""

from __future__ import annotations

import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any
from weakref import WeakKeyDictionary

from ..core.errors import FatalModelError, ModelError
from ..providers.fields import Json, amount, section
from ..recording.run_context import RunContext
from .routes import Route

RETRIED = {408, 429, 500, 502, 503, 504, 529}
OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exc")
UNKNOWN_MODEL = re.compile(r"not a valid model|invalid model|model_not_found|unknown model", re.I)

REFUSALS_THAT_STOP = 3
SECONDS_FAILING_WITH_RETRIES = 30
SECONDS_FAILING_THAT_STOP = 300


@dataclass
class Failure(Exception):
    """One attempt that got no answer."""

    reason: str
    message: str
    retry: bool = False
    retry_after: float | None = None
    remedy: str | None = None  # set when every call to the model will fail in this way
    status: int | None = None
    complaint: str = ""  # in lower case, what the server said of a request that it refused

    @property
    def label(self) -> str:
        return str(self.status or self.reason)


def http_failure(status: int, error: Any, headers: Mapping[str, str], route: Route) -> Failure:
    """Classify an error object. One that came with status 200 counts by its own code."""
    details = error if isinstance(error, dict) else {"message": error}
    if status == 200:
        status = details["code"] if type(details.get("code")) is int else 502
    upstream = section(details, "metadata").get("raw") or ""  # what OpenRouter's provider said
    said = " ".join(f"{details.get('message') or error or ''} {upstream}".split())[:500]
    codes = f"{details.get('type')} {details.get('code')}"
    failure = Failure(f"provider error {status}", f"HTTP {status}: {said}", status=status)
    failure.retry_after = retry_after(headers)
    failure.retry = status in RETRIED or (status == 402 and failure.retry_after is not None)
    if OUT_OF_CREDIT.search(codes) or (status == 402 and not failure.retry):
        failure.retry = False
        failure.reason, failure.remedy = "no credit", "Add credit or raise the key's limit."
    elif status == 401:
        failure.reason, failure.remedy = "key refused", f"Check {route.key_variable or 'the key'}."
    elif status == 404 and "requested parameters" in said:
        failure.reason = "parameter not supported"
        failure.remedy = (
            "No provider of this model supports every parameter of the request. Remove the one "
            'that it lacks (often temperature), or pass provider={"require_parameters": False}.'
        )
    elif status == 404 or (status == 400 and UNKNOWN_MODEL.search(f"{said} {codes}")):
        failure.reason = "model not found"
        failure.remedy = (
            f"Run `ollama pull {route.model}`."
            if route.provider == "Ollama"
            else "The id may be mistyped or retired, or the address wrong: check both."
        )
    elif status in (400, 403, 422):
        failure.complaint = f"{said} {details.get('param')} {codes}".lower()
    availability = section(details, "availability")
    if isinstance(availability.get("retryable"), bool):
        failure.retry = availability["retryable"]
        failure.retry_after = amount(availability.get("retry_after")) or failure.retry_after
    if availability.get("fallback_models"):
        failure.message += f" (suggested instead: {availability['fallback_models']})"
    return failure


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In milliseconds, in seconds or as a date, in the order that OpenAI's SDK reads them."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return amount(float(headers[name]) / per_second)
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers["retry-after"])
        return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
    return None


class Health:
    """How one model has fared in this run, so that an outage ends in bounded time."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.in_flight = 0
        self.answered = False
        self.refusals: Counter[str] = Counter()
        self.failures = 0
        self.failing_since = self.failing_until = 0.0
        # What each kind of request needed before the model took it, so that it is refused once.
        self.adjustments: dict[tuple[str, ...], list[Callable[[Json], Json]]] = {}

    @contextmanager
    def calling(self) -> Iterator[None]:
        with self.changed:
            self.in_flight += 1
        try:
            yield
            with self.changed:
                self.answered, self.failures = True, 0
                self.refusals.clear()
        finally:
            with self.changed:
                self.in_flight -= 1
                self.changed.notify_all()

    @property
    def worth_retrying(self) -> bool:
        return not self.failing_for(SECONDS_FAILING_WITH_RETRIES)

    def failing_for(self, seconds: float) -> bool:
        failing = self.failing_until - self.failing_since
        return self.failures >= REFUSALS_THAT_STOP and failing > seconds

    def gave_up(self, failure: Failure, route: Route, started: float, now: float) -> ModelError:
        with self.changed:
            if not self.failures:
                self.failing_since = started
            self.failing_until = now
            self.failures += 1
            message = f"{route.model_id} at {route.base_url}: {failure.message}"
            if failure.remedy:
                # The calls in flight will show whether it is this row's fault or the model's.
                self.changed.wait_for(lambda: self.answered or not self.in_flight)
                self.refusals[failure.reason] += 1
                if not self.answered or self.refusals[failure.reason] >= REFUSALS_THAT_STOP:
                    message = f"{message.rstrip('.')}. {failure.remedy}"
                    return FatalModelError(message, reason=failure.reason)
            if self.failing_for(SECONDS_FAILING_THAT_STOP):
                outage = "No call has succeeded for five minutes; run again when it is back."
                return FatalModelError(f"{message.rstrip('.')}. {outage}", reason=failure.reason)
        return ModelError(message, reason=failure.reason)


_health: WeakKeyDictionary[RunContext, dict[str, Health]] = WeakKeyDictionary()


def health_of(run: RunContext, model: str) -> Health:
    models = _health.setdefault(run, {})
    return models.get(model) or models.setdefault(model, Health())
