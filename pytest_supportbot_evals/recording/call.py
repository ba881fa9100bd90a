"""One call of a row, live or replayed, and what it cost."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from urllib.parse import urlsplit

from ..core.errors import EvalError, FatalModelError, ModelError
from ..core.personal import MASK
from ..core.usage import Charge
from ..providers.prices import table_cost
from ..providers.reply import NoAnswer, Reply
from . import credentials
from .addresses import is_loopback
from .masks import Masks
from .store.cassette import Entry, misshapen

if TYPE_CHECKING:
    from ..core.record import CostSource, Role
    from .outages import Outage
    from .row_identity import RowIdentity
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
        self.server: tuple[str, int] | None = None  # the host and port of an HTTP request
        self.parent_span: int | None = None
        self.stored: Entry | None = None  # what it replays
        self.superseded: Entry | None = None  # what it could have replayed, and asked again
        self.earlier = 0  # equal requests that the row has had an answer to
        self.stand_ins: Sequence[str] = ()  # for personal values that the cassette does not hold
        self.outage: Outage | None = None  # the test made it fail
        self.would_go_live = False  # it is replayed only because this is a dry run
        self.recorded = False  # it belongs in the cassette
        self.as_entry: tuple[object, Entry] | None = None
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
        return self.stored is None and self.outage is None

    @cached_property
    def key(self) -> str:
        """Equal for requests that match."""
        return self.session.run.matcher.key(self.kind, self.request)

    def learn_credentials(self) -> None:
        request: Any = self.request
        if self.kind == "http":
            request = request.get("json", request.get("form", request.get("text")))
        self.session.run.redactor.learn_all(credentials.in_body(request, of_model=bool(self.model)))

    def take(self, entry: Entry | None) -> None:
        """Replay this answer, or with None, go live after all."""
        self.stored, self.stand_ins = entry, ()
        self.response = entry.get("response") if entry else None
        if entry and "masks" in entry:
            masks = Masks(self)
            with suppress(LookupError, TypeError, ValueError):  # `replay` names the damage
                self.response = masks.restore(self.response)
            self.stand_ins = masks.stand_ins

    def is_unverified_for(self, row: RowIdentity) -> bool:
        """It is replayed with stand-ins, and this version of the test has not seen the values."""
        if not self.stand_ins or self.role == "judge":
            return False
        return (self.stored or {}).get("graded_by") != row.grading_digest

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
            result = read(self.response)
        except (NoAnswer, LookupError, TypeError, ValueError, AttributeError):
            problem = misshapen(self.session.path_of(self), self.session.repair())
            raise self.session.blocked_by(problem) from None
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
        if self.recorded and self.session.playback:
            self.session.playback.answered(self)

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

    def entry(self) -> Entry:
        """The call as a cassette holds it. It is redacted again if a secret has turned up since."""
        state = (self.session.run.redactor.version, self.ask_again, self.error)
        if not self.as_entry or self.as_entry[0] != state:
            entry = self.redacted(self.stored or self.unredacted_entry())
            if self.ask_again or self.error:
                entry["ask_again"] = True
            self.as_entry = state, self.stored if self.stored and entry == self.stored else entry
        return self.as_entry[1]

    def unredacted_entry(self) -> Entry:
        entry: Entry = {"kind": self.kind}
        if self.model:
            entry["model"] = self.session.run.redactor.text(self.model)
        entry["request"] = self.request
        if self.response is None and self.error:
            entry["abstained"] = self.error.reason
        else:
            entry["response"] = self.response
        if self.table_cost is not None:
            entry["table_cost"] = self.table_cost
        today = time.strftime("%Y-%m-%d", time.gmtime())
        return entry | {"recorded_on": today, "seconds": self.seconds}

    def redacted(self, entry: Entry) -> Entry:
        """`masks` says that a replay has values to put back, and `redacted` that some are lost."""
        entry = entry | {"request": self.session.run.matcher.read(entry["request"]).stored}
        masks, response = Masks(self), entry.get("response")
        if (hidden := masks.hide(response)) is not response and hidden != response:
            entry["response"] = hidden
            if masks.written:
                entry["masks"] = True
            if masks.stand_ins or MASK in json.dumps(hidden):
                entry["redacted"] = True
            self.stand_ins = [*self.stand_ins, *masks.stand_ins]
        return entry
