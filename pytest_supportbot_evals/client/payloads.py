"""What goes on the wire. The cassette is matched on the request as it was before this."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from ..providers.fields import Json, section
from ..providers.formats import CHAT
from ..providers.wire_format import WireFormat
from .failures import Failure
from .routes import Route
from .schemas import NAME
from .strict_schemas import accepted_format

Adjustment = Callable[[Json], Json]

LIMITS = ("max_tokens", "max_completion_tokens")
LIMIT_NAMED = re.compile(r"max_?(completion_|output_?)?tokens")
UNSUPPORTED = re.compile(r"support|unrecogni|unknown|deprecated|instead|extra|not (permit|allow)")
ROOM_TO_THINK = 2000


class Payload:
    """`known` are the adjustments that this model needed before."""

    def __init__(
        self,
        route: Route,
        api: WireFormat,
        request: Json,
        optional: Sequence[str],
        known: Sequence[Adjustment] | None,
    ) -> None:
        self.optional, self.adjustments = optional, list(known or ())
        body = {**request, "model": route.model}
        if route.provider == "OpenAI" and "max_tokens" in body:
            body = other_limit_name(body)
        if route.provider in ("OpenAI", "Ollama"):
            body.pop("provider", None)
        if (
            route.provider == "OpenRouter"
            and api is CHAT
            and (not optional or "logprobs" in optional)
        ):
            # Otherwise a provider that lacks a parameter under test drops it in silence.
            body.setdefault("provider", {"require_parameters": True})
        if section(section(body, "response_format"), "json_schema").get("name") == NAME:
            body["response_format"] = accepted_format(body["response_format"])
        for adjustment in self.adjustments:
            body = adjustment(body)
        self.body = body

    def adjust(self, failure: Failure) -> bool:
        """Make one change that the failure calls for, if there is one left to try."""
        for adjustment in self.remedies(failure):
            if adjustment not in self.adjustments and (body := adjustment(self.body)) != self.body:
                self.adjustments.append(adjustment)
                self.body = body
                return True
        return False

    def remedies(self, failure: Failure) -> Iterator[Adjustment]:
        said, deciding = failure.complaint, "logprobs" in self.optional
        about_limit = LIMIT_NAMED.search(said)
        if about_limit and UNSUPPORTED.search(said):
            yield other_limit_name
            if "max_tokens" in self.optional:
                yield without_limit
        if "temperature" in said and "temperature" in self.optional:
            yield without_temperature
        if re.search("response_format|json_schema", said) and "response_format" in self.optional:
            yield without_response_format
        if deciding:
            if failure.status == 404:
                yield on_any_provider
            if about_limit or failure.reason == "token limit":
                yield with_room_to_think
            if "top_logprobs" in said:
                yield with_five_logprobs
            if re.search("log.?prob", said):
                yield without_logprobs


def without(*names: str) -> Adjustment:
    return lambda body: {key: value for key, value in body.items() if key not in names}


without_limit = without(*LIMITS)
without_temperature = without("temperature")
without_response_format = without("response_format")
without_logprobs = without("logprobs", "top_logprobs")
on_any_provider = without("provider")


def other_limit_name(body: Json) -> Json:
    other = dict(zip(LIMITS, reversed(LIMITS), strict=True))
    return {other.get(key, key): value for key, value in body.items()}


def with_room_to_think(body: Json) -> Json:
    """A reasoning model spends tokens before its first word."""
    return body | {name: ROOM_TO_THINK for name in LIMITS if name in body}


def with_five_logprobs(body: Json) -> Json:
    return body | {"top_logprobs": 5} if "top_logprobs" in body else body
