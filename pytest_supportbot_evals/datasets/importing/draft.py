"""One question to the application, and what it did with it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..messages import Call, Message

COLUMNS = ("id", "input", "expected", "tags", "output", "tool_calls", "context", "history")


class Draft(NamedTuple):
    input: Any
    output: Any = None
    calls: Sequence[Call] = ()
    context: Sequence[str] = ()
    history: Sequence[Message] = ()

    def cells(self) -> dict[str, Any]:
        lists = {
            "tool_calls": [call.plain() for call in self.calls],
            "context": list(dict.fromkeys(self.context)),
            "history": [{"role": turn.role, "content": turn.text} for turn in self.history],
        }
        given = {column: items for column, items in lists.items() if items}
        return {"input": self.input, "output": self.output, **given}

    def completeness(self) -> int:
        """An agent logs one input once for each model call, and only the last has the answer."""
        if self.output is None:
            return len(self.calls)
        return 2**31 + bool(self.calls or self.context)
