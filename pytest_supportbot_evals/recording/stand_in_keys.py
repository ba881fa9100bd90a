"""SDKs insist on a key even in replay, where none is needed and a real one could be spent."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping

from .scope import watching

STAND_IN = "stand-in-key-for-replay"
USUAL_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "CO_API_KEY",
    "COHERE_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "MISTRAL_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
)
PROVIDER_KEY = (
    r"(^|_)(OPENAI|ANTHROPIC|CLAUDE|AZURE|GEMINI|GOOGLE|VERTEX|AWS|OPENROUTER|MISTRAL|COHERE|CO"
    r"|GROQ|XAI|DEEPSEEK|TOGETHER|FIREWORKS|PERPLEXITY|CEREBRAS|VOYAGE|OLLAMA|TYPESAFE|HF"
    r"|HUGGINGFACE|REPLICATE|LITELLM|LLM)(AI)?_(\w+_)?(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|CREDENTIALS)$"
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


def withheld_keys(environment: Mapping[str, str], further: Collection[str]) -> dict[str, str]:
    """A stand-in for each variable that holds a provider's key, under its own name or another."""
    names = {n for n in (*environment, *os.environ) if n in further or re.search(PROVIDER_KEY, n)}
    keys = {key for name in names if len(key := os.environ.get(name, "")) >= 8}
    return {name: STAND_IN for name, value in environment.items() if name in names or value in keys}


def replaying() -> bool:
    return (scope := watching()) is not None and scope.session.mode == "replay"
