"""Checks and types a row with the user's pydantic model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from .paths import column_key
from .rows import BadData, shortened

BOOKKEEPING = ("id", "tags")  # allowed even where a schema forbids extra fields


class RowSchema:
    def __init__(self, model: Any, aliases: Mapping[str, str]) -> None:
        if not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise BadData(f"`schema` takes a pydantic model class, not {model!r}.")
        self.model = model
        self.fields = {}  # column key -> (attribute, the name that pydantic takes, field)
        for attribute, field in model.model_fields.items():
            name = field.validation_alias if isinstance(field.validation_alias, str) else attribute
            self.fields[aliases.get(column_key(name), column_key(name))] = attribute, name, field
        self.bookkeeping = [aliases.get(key, key) for key in BOOKKEEPING]
        self.text_columns = {
            key for key, (*_, field) in self.fields.items() if field.annotation in (str, str | None)
        }

    def typed(
        self, cells: dict[str, Any], row_id: str, tags: tuple[str, ...], *, from_table: bool
    ) -> dict[str, Any]:
        id_key, tags_key = self.bookkeeping
        given = {}
        for key, value in cells.items():
            if key not in self.fields:
                if key not in self.bookkeeping:
                    given[key] = value
                continue
            _, name, field = self.fields[key]
            if from_table and isinstance(value, str) and not value.strip():
                if not field.is_required():
                    continue
                if type(None) in get_args(field.annotation):
                    value = None
            if key == tags_key and key not in self.text_columns:
                value = list(tags)
            given[name] = row_id if key == id_key and key in self.text_columns else value
        try:
            row = self.model.model_validate(given)
        except ValidationError as problem:
            faults = "; ".join(map(_fault, problem.errors()[:5]))
            raise BadData(f"the row does not fit {self.model.__name__}: {faults}.") from None
        return cells | {key: getattr(row, name) for key, (name, *_) in self.fields.items()}


def _fault(error: Mapping[str, Any]) -> str:
    place = ".".join(map(str, error["loc"]))
    if not place:
        return str(error["msg"])
    got = "" if error["type"] == "missing" else f", not `{shortened(str(error['input']))}`"
    return f"`{place}`: {error['msg']}{got}"
