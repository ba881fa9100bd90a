"""Getting one answer from a model: retries, and adjusting a request that it refuses."""

from __future__ import annotations

import json
import random
import time
from typing import Any

from ..core.errors import ModelError
from ..providers.fields import Json, section
from ..providers.formats import CHAT
from ..providers.prices import table_cost
from ..providers.reply import NoAnswer, Reply
from ..providers.wire_format import WireFormat, billed
from ..recording.call import Call
from ..recording.scope import let_through
from .connections import post
from .failures import Failure, health_of, http_failure
from .payloads import Payload
from .routes import Route, route_for


def send(call: Call, api: WireFormat, request: Json, optional: tuple[str, ...]) -> None:
    """Make a live call, and note its reply or its failure on it."""
    route = route_for(call.model or "", call.session.settings.base_url)
    sender = Sender(call, route)
    try:
        route.require_key()
        call.session.run.redactor.learn(route.key())
        with let_through():
            reply = sender.send(api, request, optional)
    except ModelError as problem:
        call.fail(problem)
    else:
        listed = (route.model, route.priced_as) if route.priced_as else None
        call.finish(reply.body, reply, seconds=sender.attempt_seconds(), listed_as=listed)


class Sender:
    """The attempts of one call."""

    def __init__(self, call: Call, route: Route) -> None:
        self.call, self.route = call, route
        self.run, self.settings = call.session.run, call.session.settings
        self.health = health_of(self.run, route.model_id)
        self.started = self.attempt_started = time.monotonic()
        self.deadline = self.started + self.settings.timeout

    def send(self, api: WireFormat, request: Json, optional: tuple[str, ...]) -> Reply:
        payload = Payload(self.route, api, request, optional, self.health.adjustments.get(optional))
        try:
            with self.health.calling():
                reply = self.keep_trying(api, payload)
        except Failure as failure:
            raise self.health.gave_up(failure, self.route, self.started, time.monotonic()) from None
        if payload.adjustments:
            self.health.adjustments[optional] = payload.adjustments
        return reply

    def keep_trying(self, api: WireFormat, payload: Payload) -> Reply:
        repeats = 0
        while True:
            try:
                return self.attempt(api, payload.body)
            except Failure as failure:
                if not payload.adjust(failure):
                    seconds = pause(failure, repeats)
                    repeats += 1
                    if not (failure.retry and self.may_retry(repeats, seconds)):
                        raise
                    time.sleep(seconds)
                took = round(self.attempt_seconds(), 4)
                self.call.retries.append({"error": failure.label, "seconds": took})

    def attempt_seconds(self) -> float:
        return time.monotonic() - self.attempt_started

    def may_retry(self, repeats: int, pause: float) -> bool:
        in_time = time.monotonic() + pause < self.deadline
        return in_time and repeats <= self.settings.retries and self.health.worth_retrying

    def attempt(self, api: WireFormat, payload: Json) -> Reply:
        self.call.session.permit_spending()
        self.attempt_started = time.monotonic()
        content = json.dumps(payload).encode()
        try:
            response, raw = post(self.route, self.route.url(api), content, self.deadline)
        except TimeoutError:
            limit = f"{self.settings.timeout:g} s"
            message = f"no complete reply within {limit}. Raise --eval-timeout to wait longer."
            raise Failure("timeout", message) from None
        body = decoded(raw)
        if response.status_code != 200:
            error = (body.get("error") or body.get("detail")) if isinstance(body, dict) else None
            raise http_failure(response.status_code, error or body, response.headers, self.route)
        try:
            reply = api.read(body)
        except NoAnswer as problem:
            self.pay_for(Reply(cost=billed(body)))
            if problem.error:
                raise http_failure(200, problem.error, response.headers, self.route) from None
            raise Failure("unreadable reply", str(problem), retry=True) from None
        if api is CHAT and (failure := lack_of_answer(reply)):
            self.pay_for(reply)
            raise failure
        return reply

    def pay_for(self, useless: Reply) -> None:
        """A reply with no answer in it is billed all the same."""
        cost = useless.cost
        if cost is None:
            cost = self.run.prices.cost(self.route.model_id, useless.usage)
        if cost is None and useless.usage.input_tokens and self.route.priced_as:
            cost = table_cost(self.route.model, self.route.priced_as, useless)
        self.run.budget.spend(cost or 0)


def decoded(raw: bytes) -> Any:
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        return raw[:500].decode(errors="replace")


def lack_of_answer(reply: Reply) -> Failure | None:
    if reply.text or reply.tool_calls or reply.refused:
        return None
    if reply.finish_reason == "length":
        message = "the reply reached the token limit before any text. Raise max_tokens."
        return Failure("token limit", message)
    # A model that ran and chose to say nothing has answered, badly.
    content = section(reply.body["choices"][0], "message").get("content")
    if content is None or not reply.usage.output_tokens:
        return Failure("empty reply", "the reply has no content", retry=True)
    return None


JITTER = random.Random()  # our own, so that a seeded application draws the same numbers


def pause(failure: Failure, repeats: int) -> float:
    if failure.retry_after is not None:
        return failure.retry_after
    seconds = min(0.25 * 2.0 ** min(repeats, 7), 20) + JITTER.uniform(0, 0.25)
    return seconds * (4 if failure.status == 429 else 1)  # rate limits last longer
