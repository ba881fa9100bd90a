import json

import pytest
from pydantic import BaseModel

from pytest_supportbot_evals import valid_json
from pytest_supportbot_evals.core.errors import ScoreError


class Order(BaseModel, extra="forbid"):
    id: int
    items: list[str]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (' {"a": 1}\n', ""),
        ("null", ""),
        (None, "no reply"),
        ("", "not JSON"),
        ("{'a': 1}", "not JSON"),
        ('{"a": NaN}', "not JSON"),
        ('{"a": 1} Hope this helps!', "not JSON"),
        ('```json\n{"a": 1}\n```', "JSON in a code fence"),
    ],
)
@pytest.mark.parametrize("no_schema", [None, ""])
def test_the_whole_text_must_be_json(text, reason, no_schema):
    score = valid_json(text, no_schema)
    assert (score.passed, score.reason) == (not reason, reason)


@pytest.mark.parametrize(
    "schema", [Order, Order.model_json_schema(), json.dumps(Order.model_json_schema())]
)
@pytest.mark.parametrize(
    ("value", "reasons"),
    [
        ({"id": 1, "items": []}, {""}),
        ({}, {"JSON: id missing", "JSON: items missing"}),
        ({"id": 1, "items": ["a", 2, 3]}, {"JSON: items invalid"}),
        ({"id": 1, "items": [], "made up": 1}, {"JSON: unexpected field"}),
        ([], {"JSON: value invalid"}),
    ],
)
def test_a_model_and_its_json_schema_give_the_same_reasons(schema, value, reasons):
    score = valid_json(json.dumps(value), schema)
    assert {score.reason, *score.also} == reasons


def test_formats_and_plain_types_are_checked():
    assert not valid_json('"31/01/2026"', {"type": "string", "format": "date"})
    assert valid_json("[1]", list[int])
    assert not valid_json('["a"]', list[int])


@pytest.mark.parametrize(
    "schema", [{"id": "integer"}, {"type": "text"}, {"id": int}, "Order", "[]", [1], 7, ScoreError]
)
@pytest.mark.parametrize("text", ['{"id": 1}', "not JSON"])
def test_a_schema_that_cannot_be_used_is_an_error(schema, text):
    with pytest.raises(ScoreError, match="cannot use its schema"):
        valid_json(text, schema)


def test_a_reference_is_never_fetched(server):
    with pytest.raises(ScoreError, match="is not in it"):
        valid_json("1", {"$ref": f"{server.origin}/schema.json"})
    assert server.requests == []
