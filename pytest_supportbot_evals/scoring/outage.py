"""`outage`: make requests fail, to test how the application copes."""

from __future__ import annotations

from ..core.errors import ScoreError
from ..recording.outages import Outage
from ..recording.scope import current
from .panels import Line, Panel
from .score import Score


class outage:
    """In the block, the application's matching requests get `status`, or time out.

    `pattern` is a URL, path, host or model id, where `*` stands for anything. The default status
    is 503. The judge and the simulated customer are not affected.
    """

    def __init__(self, pattern: str, *, status: int | None = None, timeout: bool = False) -> None:
        if not (isinstance(pattern, str) and pattern.strip()):
            raise ScoreError(f'outage() takes a pattern such as "*/refund", not {pattern!r}.')
        if status is not None and (timeout or status not in range(400, 600)):
            raise ScoreError("outage() takes either a status from 400 to 599, or timeout=True.")
        self.pattern, self.status = pattern.strip(), None if timeout else int(status or 503)

    def __enter__(self) -> None:
        if not (scope := current()) or scope.session.shared:
            raise ScoreError(
                "outage() changes one row's traffic, so it belongs in a golden test or in a "
                "function-scoped fixture."
            )
        self.session, self.outage = scope.session, Outage(self.pattern, self.status)
        self.session.outages.append(self.outage)

    def __exit__(self, *exception: object) -> None:
        """Leaves a score, so that a pattern which matches nothing in any row fails the suite."""
        self.session.outages.remove(self.outage)
        hits = self.outage.hits
        line = Line([self.pattern, self.outage.failure, str(hits)])
        panel = Panel("Outage", ["Pattern", "Failure", "Requests"], [line])
        unused = None if hits else f"outage({self.pattern!r}) matched no request"
        Score(True, panel=panel, vacuous=unused).tested = True
