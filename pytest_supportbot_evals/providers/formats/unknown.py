"""A call to a model in a format that we cannot read. Its cost is unknown, and not zero."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..reply import Reply
from ..wire_format import WireFormat, billed


class Unknown(WireFormat):
    name = "unknown"

    def read_response(self, body: Any, lines: Sequence[str], *, closed_early: bool) -> Reply:
        return Reply(cost=billed(body))
