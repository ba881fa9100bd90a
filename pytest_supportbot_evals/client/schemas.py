"""Asking for a reply in a given shape, and holding the reply to it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..core.errors import SchemaMismatch
from ..providers.fields import Json
from ..providers.reply import Reply
from .strict_schemas import unwrapped

if TYPE_CHECKING:
    from pydantic import TypeAdapter

NAME = "reply"
CODE_FENCE = re.compile(r"\A\s*```(?:json)?(.*)```\s*\Z", re.DOTALL)


def response_format(schema: Any) -> Json:
    """Cassettes match on this, so it must not change. `strict_schemas` adapts what is sent."""
    described = json_schema(schema)
    wrapper = {"name": NAME, "strict": is_strict(described), "schema": described}
    return {"type": "json_schema", "json_schema": wrapper}


def json_schema(schema: Any) -> Json:
    """`schema` is a JSON Schema, or a type that pydantic knows."""
    return dict(schema) if isinstance(schema, Mapping) else type_schema(schema)


@lru_cache(maxsize=128)
def adapter(schema: Any) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(schema)


@lru_cache(maxsize=128)
def type_schema(schema: Any) -> Json:
    described = adapter(schema).json_schema()
    for part in objects_in(described):
        if "properties" in part:
            part.setdefault("additionalProperties", False)
    return described


def objects_in(schema: Any) -> list[Json]:
    children = schema.values() if isinstance(schema, dict) else schema
    found = [o for child in children if isinstance(child, dict | list) for o in objects_in(child)]
    return (
        [schema, *found] if isinstance(schema, dict) and schema.get("type") == "object" else found
    )


def is_strict(schema: Json) -> bool:
    """OpenAI refuses a strict schema with optional or undeclared fields."""
    return schema.get("type") == "object" and all(
        part.get("additionalProperties") is False
        and set(part.get("required", ())) == set(part.get("properties", ()))
        for part in objects_in(schema)
    )


def parse(reply: Reply, schema: Any) -> Any:
    text = fenced[1] if (fenced := CODE_FENCE.match(reply.text)) else reply.text
    if (bare := unwrapped(text, json_schema(schema))) != text:
        reply.text = text = bare
    try:
        if not isinstance(schema, Mapping):
            return adapter(schema).validate_json(text)
        value = json.loads(text)
        problem = json_schema_problem(value, schema)
        if problem is None:
            return value
    except (ValueError, RecursionError) as error:
        problem = str(error)
    reason = "reply broke its schema"
    if reply.refused:
        reason = "model refused"
    elif reply.finish_reason == "length":
        reason = "reply cut off at the token limit"
    raise SchemaMismatch(f"{reason}: {problem[:1000]}", reason=reason, text=reply.text)


def json_schema_problem(value: Any, schema: Mapping[str, Any]) -> str | None:
    from jsonschema import Draft202012Validator

    error = next(Draft202012Validator(schema).iter_errors(value), None)
    return f"{error.json_path}: {error.message}" if error else None
