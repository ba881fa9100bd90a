"""What every dialect is translated to: the steps of a trace."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

MODEL, TOOL, RETRIEVAL = "model", "tool", "retrieval"
ASIDE = "aside"  # no part of the conversation, and neither are the steps inside it
KINDS = {
    **dict.fromkeys(("llm", "generation", "chat", "completion"), MODEL),
    **dict.fromkeys(("text_completion", "generate_content"), MODEL),
    **dict.fromkeys(("tool", "execute_tool"), TOOL),
    **dict.fromkeys(("retriever", "retrieval", "vector_db_retrieve"), RETRIEVAL),
    **dict.fromkeys(("embedding", "embeddings", "reranker", "rerank"), ASIDE),
    **dict.fromkeys(("guardrail", "evaluator", "event"), ASIDE),
}


class Step(NamedTuple):
    """A span, an observation or a run. None stands for whatever the record does not say."""

    trace: str | None = None
    id: str | None = None
    parent: str | None = None
    kind: str | None = None
    name: str | None = None
    start: float | None = None
    end: float | None = None
    input: Any = None
    output: Any = None
    call_id: str | None = None

    def updated(self, later: Step) -> Step:
        """One step may come in several records, such as one for its start and one for its end."""
        pairs = zip(self, later, strict=True)
        return Step._make(old if new in (None, {}, []) else new for old, new in pairs)


def kind_of(name: Any) -> str | None:
    return KINDS.get(str(name).lower())


def text_of(value: Any) -> str | None:
    return str(value) if value else None


def moment(value: Any) -> float | None:
    """Only the order of times matters, so a number keeps its unit."""
    with suppress(TypeError, ValueError, OverflowError):
        if isinstance(value, list):  # seconds and nanoseconds, from the JavaScript SDK
            seconds, nanoseconds = value
            return float(seconds + nanoseconds / 1e9)
        if not isinstance(value, str) or ":" not in value:
            return float(value)
        time = datetime.fromisoformat(value)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return None
