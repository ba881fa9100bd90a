"""Langfuse traces and observations: from the UI, the API, a blob export or an ingestion batch."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...messages import first, objects
from ...paths import fields_of
from ..steps import RETRIEVAL, Step, kind_of, moment, text_of

TYPES = (
    *("SPAN", "GENERATION", "EVENT", "AGENT", "TOOL", "CHAIN"),
    *("RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"),
)
TRACE_KEYS = ("observations", "htmlpath", "bookmarked")
WHOLE_TRACE = "trace"  # the id of the step that stands for the trace itself


def steps(record: dict[str, Any], fields: dict[str, Any]) -> Iterator[Step]:
    kind, _, action = str(fields.get("type")).partition("-")
    if action in ("create", "update") and isinstance(fields.get("body"), dict):
        body = fields_of(fields["body"])
        if kind == "trace":
            yield _trace(body)
        elif kind.upper() in TYPES:
            yield _observation({"type": kind, **body})
    elif kind in TYPES and "traceid" in fields and "spanid" not in fields:
        yield _observation(fields)
    elif isinstance(fields.get("trace"), dict) and "observations" in fields:
        yield from steps(
            record, fields_of(fields["trace"]) | {"observations": fields["observations"]}
        )
    elif "id" in fields and not fields.keys().isdisjoint(TRACE_KEYS):
        yield _trace(fields)
        for observation in objects(fields.get("observations")):
            yield _observation({"traceid": fields["id"], **fields_of(observation)})


def _trace(trace: dict[str, Any]) -> Step:
    taken, returned = _unquoted(trace.get("input")), _unquoted(trace.get("output"))
    return Step(text_of(trace.get("id")), WHOLE_TRACE, end=math.inf, input=taken, output=returned)


def _observation(observation: dict[str, Any]) -> Step:
    output = _unquoted(observation.get("output"))
    # Before it had a type for retrievers, Langfuse kept LangChain's as plain spans.
    retrieves = any("page_content" in document for document in objects(output))
    return Step(
        trace=text_of(observation.get("traceid")),
        id=text_of(observation.get("id")),
        parent=text_of(observation.get("parentobservationid")) or WHOLE_TRACE,
        kind=RETRIEVAL if retrieves else kind_of(observation.get("type")),
        name=text_of(observation.get("name")),
        start=moment(first(observation, "starttime", "timestamp")),
        end=moment(observation.get("endtime")),
        input=_unquoted(observation.get("input")),
        output=output,
    )


def _unquoted(value: Any) -> Any:
    """Langfuse stores values as JSON, and a download may encode them once more."""
    with suppress(ValueError, RecursionError):
        while isinstance(value, str) and (value.startswith(('"', "{", "[")) or value == "null"):
            value = json.loads(value)
    return value
