"""Tells the kinds of log apart, record by record. Each dialect is a module with `steps`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ...paths import fields_of
from ..steps import Step
from . import langfuse, langsmith, otel

Record = dict[str, Any]

# Each takes a record and its `fields_of`, and gives no step if the record is not of its dialect.
DIALECTS: dict[str, Callable[[Record, Record], Iterator[Step]]] = {
    "LangSmith": langsmith.steps,
    "Langfuse": langfuse.steps,
    "OpenTelemetry": otel.steps,
}


def read_steps(record: Record) -> tuple[str, list[Step]] | None:
    fields = fields_of(record)
    for name, steps in DIALECTS.items():
        if found := list(steps(record, fields)):
            return name, found
    return None
