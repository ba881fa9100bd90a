"""One call of a row, live or replayed, and what it cost."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from urllib.parse import urlsplit

from ..core.errors import EvalError, FatalModelError, ModelError
from ..core.redaction import MASK, Rewrite, map_strings, restore
from ..core.usage import Charge
from ..providers.prices import table_cost
from ..providers.reply import NoAnswer, Reply
from .addresses import is_loopback
from .cassette import Entry, misshapen

if TYPE_CHECKING:
    from ..core.record import CostSource, Role
    from .session import RecordingSession

T = TypeVar("T")
Kind = Literal["model", "judge", "customer", "http", "function"]
# What our own client records a call as. Every other kind of call is the application's.
KIND_OF_ROLE: dict[Role, Kind] = {"application": "model", "judge": "judge", "customer": "customer"}
ROLE_OF_KIND = {kind: role for role, kind in KIND_OF_ROLE.items()}


class Call:
    def __init__(
        self, session: RecordingSession, kind: Kind, request: dict[str, Any], model: str | None
    ) -> None:
        self.session, self.kind, self.request, self.model = session, kind, request, model
        self.role: Role = ROLE_OF_KIND.get(kind, "application")
        self.started = time.time()
        self.key = ""
        self.parent_span: int | None = None
        self.stored: Entry | None = None  # what it replays
        self.enclosed = False  # made inside a `recorded` function
        self.finished = False
        self.response: Any = None
        self.returned: Any = None  # by a `recorded` function, as plain data
        self.reply: Reply | None = None
        self.seconds = 0.0
        self.retries: list[dict[str, Any]] = []  # our client's failed attempts: error, seconds
        self.table_cost: float | None = None
        self.cost_source: CostSource | None = None
        self.error: EvalError | None = None
        self.excused = False  # a juror's failure that a majority outvoted
        self.ask_again = False  # replayed as it is, but the next `record` tries for better
        self.on_abandon: Callable[[], None] | None = None

    @property
    def live(self) -> bool:
        return self.stored is None

    def charge(self) -> Charge | None:
        if not (reply := self.reply):
            return None
        tokens = reply.usage.input_tokens, reply.usage.output_tokens
        return Charge(self.role, reply.cost, self.cost_source, *tokens)

    def answer(self) -> Reply:
        if self.error:
            raise self.error
        assert self.reply is not None
        return self.reply

    def replay(self, read: Callable[[Any], T]) -> T | None:
        """Take the stored response through `read`. A `Reply` that it gives is priced."""
        assert self.stored is not None
        self.finished, self.seconds = True, self.stored["seconds"]
        self.table_cost = self.stored.get("table_cost")
        if "abstained" in self.stored:
            self.error = ModelError(str(self.stored["abstained"]))
            return None
        try:
            self.response = self.stored["response"]
            if self.session.run.redactor.personal:
                values = self.session.references(self.request)
                self.response = self.rewritten(self.response, partial(restore, values=values))
            result = read(self.response)
        except (NoAnswer, LookupError, TypeError, ValueError, AttributeError):
            raise self.session.blocked_by(
                misshapen(self.session.path or "", self.session.repair())
            ) from None
        if isinstance(result, Reply):
            self.price(result)
        return result

    def finish(
        self,
        response: Any,
        reply: Reply | None = None,
        *,
        seconds: float | None = None,
        listed_as: tuple[str, str] | None = None,
    ) -> None:
        """A live call got its answer. `listed_as` is its model and address in the price table."""
        self.finished, self.response = True, response
        self.seconds = round(time.time() - self.started if seconds is None else seconds, 4)
        if reply:
            unpriced = reply.cost is None and self.own_cost(reply) is None
            if unpriced and listed_as and not is_loopback(urlsplit(listed_as[1]).hostname or ""):
                self.table_cost = table_cost(*listed_as, reply)
            self.price(reply)
            self.session.run.budget.spend(reply.cost)

    def fail(self, error: EvalError) -> None:
        self.finished, self.error = True, error
        self.seconds = round(time.time() - self.started, 4)
        if isinstance(error, FatalModelError):
            self.session.run.budget.stop(str(error))

    def own_cost(self, reply: Reply) -> float | None:
        return self.session.run.prices.cost(self.model or "", reply.usage)

    def price(self, reply: Reply) -> None:
        self.reply, reply.latency = reply, self.seconds
        if reply.cost is not None:
            self.cost_source = "provider"
        elif (assumed := self.own_cost(reply)) is not None:
            reply.cost, self.cost_source = assumed, "assumed"
        elif self.table_cost is not None:
            reply.cost, self.cost_source = self.table_cost, "table"

    def rewritten(self, response: Any, rewrite: Rewrite) -> Any:
        if self.kind != "http":
            return map_strings(response, rewrite)
        from .bodies import rewrite_response

        return rewrite_response(response, rewrite)

    def entry(self) -> Entry:
        """The call as a cassette holds it."""
        redactor = self.session.run.redactor
        entry: Entry = {"kind": self.kind}
        if self.model:
            entry["model"] = redactor.text(self.model)
        entry["request"] = redactor.data(self.request)
        response = self.response
        if response is None and self.error:
            entry["abstained"] = self.error.reason
        else:
            if self.kind == "http" and "lines" in response:
                from .bodies import gather_private_text

                response = response | {"lines": gather_private_text(response["lines"], redactor)}
            values = self.session.references(self.request)
            names = {value: name for name, value in reversed(values.items()) if value != MASK}
            entry["response"] = self.rewritten(response, partial(redactor.text, names=names))
            changed = entry["response"] != response
            if (changed and MASK in json.dumps(entry["response"])) or "redacted" in (
                self.stored or ()
            ):
                entry["redacted"] = True
        if self.ask_again or self.error:
            entry["ask_again"] = True
        if self.table_cost is not None:
            entry["table_cost"] = self.table_cost
        today = time.strftime("%Y-%m-%d", time.gmtime())
        return entry | {
            "seconds": self.seconds,
            "recorded_on": self.stored["recorded_on"] if self.stored else today,
        }
