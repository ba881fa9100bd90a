"""`valid_json`: a reply that a program can parse, and that has the shape it expects."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple, NoReturn

from ..client.schemas import adapter
from ..core.errors import ScoreError
from ..core.plain import as_text
from ..datasets.cells import is_absent
from .arguments import NO_REPLY, reply_text
from .excerpts import shown
from .panels import Line, Panel
from .reporting import Reporting
from .score import Score

MAX_SHOWN = 20
UNEXPECTED = "unexpected field"


class Problem(NamedTuple):
    reason: str
    place: str
    message: str


Checker = Callable[[str], Iterable[Problem]]


def valid_json(text: Any, schema: Any = None) -> Score:
    """The whole text must be JSON. `schema` is a type that pydantic knows, or a JSON Schema."""
    against_schema = _checker(schema)
    if (text := reply_text(text, "valid_json")) is None:
        return Score(False, NO_REPLY, "valid_json() was given None as the text.")
    try:
        problems = list(_problems(text, against_schema))
    except RecursionError:
        raise ScoreError("valid_json(): the JSON or its schema is nested too deeply.") from None
    reasons = list(dict.fromkeys(problem.reason for problem in problems))
    listed = [{"place": each.place, "problem": each.message} for each in problems[:MAX_SHOWN]]
    return Score(
        not problems,
        reasons[0] if reasons else None,
        "\n".join(f"{e['place']}: {shown(e['problem'], quoted=False)}" for e in listed),
        output=text,
        also=reasons[1:],
        evidence={"json_problems": listed} if listed else None,
    )


def _problems(text: str, against_schema: Checker) -> Iterator[Problem]:
    try:
        json.loads(text, parse_constant=_refuse)
    except ValueError as problem:
        reason = "JSON in a code fence" if text.lstrip().startswith("```") else "not JSON"
        yield Problem(reason, "$", f"{problem}. The text is {text}")
    else:
        yield from against_schema(text)


def _checker(schema: Any) -> Checker:
    if is_absent(schema) or (isinstance(schema, str) and not schema.strip()):
        return lambda _: ()
    if isinstance(schema, Mapping | str):
        return partial(_against_json_schema, _validator(as_text(schema)))
    try:
        return partial(_against_type, adapter(schema))
    except (RuntimeError, TypeError):  # pydantic's own error is one or the other, by its version
        raise _bad_schema(f"pydantic does not know the type {schema!r}") from None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")


@lru_cache(maxsize=128)
def _validator(spelled: str) -> Any:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    try:
        schema = json.loads(spelled)
        if not isinstance(schema, dict):
            raise ValueError("it is not a JSON object")
        kind = validators.validator_for(schema, default=Draft202012Validator)
        kind.check_schema(schema)
    except (ValueError, SchemaError) as problem:
        raise _bad_schema(getattr(problem, "message", problem)) from None
    if schema and not schema.keys() & kind.VALIDATORS:
        raise _bad_schema(f"it has no keyword such as type, so anything would pass: {spelled}")
    # With a registry of its own, a $ref to a URL is never fetched.
    return kind(schema, format_checker=kind.FORMAT_CHECKER, registry=Registry())


def _against_json_schema(validator: Any, text: str) -> Iterator[Problem]:
    from referencing.exceptions import Unresolvable

    try:
        errors = list(validator.iter_errors(json.loads(text)))
    except Unresolvable as problem:
        raise _bad_schema(f"the $ref {problem.ref} is not in it") from None
    for error in errors:
        if error.validator == "required":
            for name in error.validator_value:
                if error.message.startswith(f"{name!r} "):
                    yield _problem([*error.absolute_path, name], "missing", error.message)
        else:
            unexpected = error.validator in ("additionalProperties", "unevaluatedProperties")
            yield _problem(error.absolute_path, UNEXPECTED if unexpected else "", error.message)


def _against_type(kind: Any, text: str) -> Iterator[Problem]:
    from pydantic import ValidationError

    try:
        kind.validate_json(text)
    except ValidationError as problem:
        for error in problem.errors():
            fault = {"missing": "missing", "extra_forbidden": UNEXPECTED}.get(error["type"], "")
            yield _problem(error["loc"], fault, error["msg"])


def _problem(path: Iterable[str | int], kind: str, message: str) -> Problem:
    """The reason leaves out positions in lists, and names that the model made up."""
    steps = list(path)
    place = "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    field = ".".join(step for step in steps if isinstance(step, str)) or "value"
    reason = kind if kind == UNEXPECTED else f"{shown(field, 60, quoted=False)} {kind or 'invalid'}"
    return Problem(f"JSON: {reason}", place, message)


def _bad_schema(why: object) -> ScoreError:
    cause = shown(str(why), 300, quoted=False)
    return ScoreError(
        f"valid_json() cannot use its schema: {cause}. Give a JSON Schema, such as "
        '{"type": "object", "required": ["id"]}, or a pydantic model.',
        reason="invalid schema",
    )


def _panel(problems: list[dict[str, str]]) -> Panel:
    lines = [Line([each["place"], each["problem"]], "bad") for each in problems]
    return Panel("JSON", ["Where", "Problem"], lines)


REPORTING = Reporting("json_problems", _panel)
