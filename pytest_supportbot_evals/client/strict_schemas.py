"""A JSON Schema rewritten to the subset that OpenAI accepts, which other servers accept too.

The rules are those of the openai SDK's `lib/_pydantic.py` and pydantic-ai's OpenAI profile. The
reply is still validated against the schema as the user wrote it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from ..providers.fields import Json, listed, section

WRAPPER = "reply_value"  # the one field of the object around a list, a union or a scalar
DEFINITIONS = ("$defs", "definitions")
NOT_STRICT = {
    *("allOf", "oneOf", "not", "if", "default", "dependentRequired", "dependentSchemas"),
    *("patternProperties", "propertyNames", "minProperties", "maxProperties"),
    *("unevaluatedProperties", "unevaluatedItems", "contains", "uniqueItems", "prefixItems"),
}
STRICT_FORMATS = "date-time time date duration email hostname ipv4 ipv6 uuid".split()  # noqa: SIM905
LOOKAROUND = re.compile(r"\(\?<?[=!]")


def accepted_format(response_format: Json) -> Json:
    wrapper = response_format["json_schema"]
    schema = deepcopy(resolved_root(section(wrapper, "schema")))
    if is_wrapped(schema):
        schema = wrapped(schema)
    for part in subschemas(schema):
        rewrite(part)
    strict = all(map(may_be_strict, subschemas(schema)))
    return response_format | {"json_schema": wrapper | {"schema": schema, "strict": strict}}


def unwrapped(text: str, schema: Json) -> str:
    """The reply without our wrapper. Older recordings, and some servers, give it bare."""
    if WRAPPER in text and is_wrapped(resolved_root(schema)):
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            return json.dumps(json.loads(text)[WRAPPER], ensure_ascii=False)
    return text


def resolved_root(schema: Json) -> Json:
    """A recursive model's root is only a reference to its definition."""
    name = str(schema.get("$ref")).removeprefix("#/$defs/")
    if definition := section(section(schema, "$defs"), name):
        return definition | {key: value for key, value in schema.items() if key != "$ref"}
    return schema


def is_wrapped(schema: Json) -> bool:
    root_type = schema.get("type", "object" if "properties" in schema else None)
    return root_type != "object" or bool(schema.keys() & {"anyOf", "oneOf"})


def wrapped(schema: Json) -> Json:
    for part in subschemas(schema):
        if re.match(r"#(?!/\$defs|/definitions)", str(part.get("$ref"))):
            part["$ref"] = f"#/properties/{WRAPPER}{part['$ref'][1:]}"
    kept_at_root = {key: schema.pop(key) for key in (*DEFINITIONS, "$schema") if key in schema}
    fields = {"properties": {WRAPPER: schema}, "required": [WRAPPER], "additionalProperties": False}
    return {"type": "object", **fields, **kept_at_root}


def rewrite(part: Json) -> None:
    part.pop("discriminator", None)
    if "properties" in part:
        part.setdefault("type", "object")
    if "anyOf" in part:
        return
    if "oneOf" in part:
        part["anyOf"] = part.pop("oneOf")
    elif len(listed(part.get("allOf"))) == 1 and "properties" not in part:
        part["anyOf"] = part.pop("allOf")
    elif "$ref" in part and len(part) > 1:  # a reference may have no sibling, but `anyOf` may
        part["anyOf"] = [{"$ref": part.pop("$ref")}]


def may_be_strict(part: Json) -> bool:
    """A schema that is not strict is a hint, which OpenAI takes whatever it holds."""
    types = listed(part.get("type"))
    closed = part.get("additionalProperties") is False and (
        set(listed(part.get("required"))) == set(section(part, "properties"))
    )
    return (
        bool(types or part.keys() & {"$ref", "anyOf"})
        and not part.keys() & NOT_STRICT
        and ("object" not in types or closed)
        and ("array" not in types or isinstance(part.get("items"), dict))
        and part.get("format", "date") in STRICT_FORMATS
        and not LOOKAROUND.search(str(part.get("pattern")))
    )


def subschemas(schema: Any) -> Iterator[Json]:
    """By the schema's structure, so that a field that is named like a keyword is left alone."""
    if not isinstance(schema, dict):
        return
    yield schema
    for key in ("properties", *DEFINITIONS):
        for inner in section(schema, key).values():
            yield from subschemas(inner)
    for key in ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"):
        for inner in listed(schema.get(key)):
            yield from subschemas(inner)
