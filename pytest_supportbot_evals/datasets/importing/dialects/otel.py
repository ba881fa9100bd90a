"""OpenTelemetry spans: OTLP, Grafana Tempo, Jaeger, or flat as SDKs and Phoenix write them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...messages import first, objects
from ...paths import decoded, fields_of, lookup
from ..steps import Step, moment, text_of
from . import genai, openinference

NESTED = ("resourcespans", "batches", "scopespans", "instrumentationlibraryspans", "spans")
START = ("starttimeunixnano", "starttime", "timestamp")


def steps(record: dict[str, Any], fields: dict[str, Any]) -> Iterator[Step]:
    if step := _span(record, fields):
        yield step
    for inner in objects(first(fields, *NESTED, "childspans")):
        yield from steps(inner, fields_of(inner))


def _span(record: dict[str, Any], span: dict[str, Any]) -> Step | None:
    span = span | fields_of(_mapping(first(span, "context", "spancontext")))
    span_id = first(span, "spanid", "context.spanid")
    attributes = _mapping(first(span, "attributes", "spanattributes", "tags")) or {
        key.removeprefix("attributes."): value for key, value in record.items() if "." in key
    }
    is_span = span_id and (attributes or first(span, *START[:2]))
    if not is_span and not any(key.startswith(("gen_ai.", "openinference.")) for key in attributes):
        return None
    references = [fields_of(reference) for reference in objects(span.get("references"))]
    parent = first(span, "parentspanid", "parentid") or lookup(references, "0.spanid")
    start = moment(first(span, *START))
    end = moment(first(span, "endtimeunixnano", "endtime"))
    step = Step(
        trace=text_of(first(span, "traceid", "context.traceid")),
        id=text_of(span_id or span.get("id")),
        parent=text_of(parent or lookup(span, "parentspancontext.spanId")),
        name=text_of(first(span, "name", "operationname", "spanname")),
        start=start,
        end=end or (start or 0) + (moment(span.get("duration")) or 0),
    )
    events = [_event(event) for event in objects(first(span, "events", "spanevents", "logs"))]
    step = genai.described(step, attributes, events)
    return step.updated(openinference.described(attributes, span.get("spankind")))


def _event(event: dict[str, Any]) -> dict[str, Any]:
    fields = _mapping(first(event, "attributes", "fields")) | _mapping(event.get("body"))
    return {"event.name": first(event, "name", "event_name") or fields.get("event"), **fields}


def _mapping(attributes: Any) -> dict[str, Any]:
    """OTLP and Jaeger list attributes as pairs of a key and a value."""
    attributes = decoded(attributes)
    if isinstance(attributes, dict):
        return attributes
    return {str(pair.get("key")): _value(pair.get("value")) for pair in objects(attributes)}


def _value(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    for kind, content in fields_of(value).items():
        if kind == "kvlistvalue":
            return _mapping(lookup(content, "values"))
        if kind == "arrayvalue":
            return [_value(item) for item in lookup(content, "values") or ()]
        return int(content) if kind == "intvalue" else content
    return None
