"""The text that a failed row shows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..core.plain import as_text

if TYPE_CHECKING:
    from .verdict import RowResult

MOST_LINES = 40
STOPPING = "The run stops here. The evals summary below says why."


def finding_lines(result: RowResult, why_stopped: str | None) -> Iterator[str]:
    for finding in result.findings:
        yield ("error: " if result.outcome == "error" else "") + finding.reasons[0]
        detail = STOPPING if finding.detail == why_stopped else finding.detail
        lines = [f"  {line}" for line in detail.split("\n") if line]
        yield from lines[:MOST_LINES]
        if len(lines) > MOST_LINES:
            yield f"  and {len(lines) - MOST_LINES} more lines"


def input_lines(row_input: Any, conversation: list[dict[str, Any]]) -> Iterator[str]:
    for index, message in enumerate(conversation):
        yield f"  turn {index // 2 + 1} {message['role']}: {as_text(message['content'])}"
    if not conversation:
        yield f"  input: {as_text(row_input)}"
