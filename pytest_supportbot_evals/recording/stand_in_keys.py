"""SDKs insist on a key even in replay, where none is needed."""

from __future__ import annotations

import os
from collections.abc import Iterable

STAND_IN = "stand-in-key-for-replay"
USUAL_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
)


class StandInKeys:
    """Set only while eval code runs, so that other tests can still tell that there is no key."""

    def __init__(self, further: Iterable[str] = ()) -> None:
        self.variables = [*USUAL_VARIABLES, *further]
        self.replaced: dict[str, str | None] | None = None

    def set(self) -> None:
        if self.replaced is None:
            # A pull request from a fork gets its secrets as empty strings.
            self.replaced = {v: os.environ.get(v) for v in self.variables if not os.environ.get(v)}
            os.environ.update(dict.fromkeys(self.replaced, STAND_IN))

    def unset(self) -> None:
        for variable, before in (self.replaced or {}).items():
            if os.environ.get(variable) == STAND_IN:
                del os.environ[variable]
                if before is not None:
                    os.environ[variable] = before
        self.replaced = None
