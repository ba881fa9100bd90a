import asyncio
import enum
import json
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

import httpx
import pydantic
import pytest

from pytest_supportbot_evals import Blocked, EvalError, recorded, use_cassette


class Tier(enum.Enum):
    GOLD = 1


class Hit(NamedTuple):
    text: str
    distance: float


@dataclass(frozen=True)
class Order:
    placed: date
    hits: list


class Customer(pydantic.BaseModel):
    tier: Tier
    orders: list[Order]


@pytest.mark.parametrize(
    "result",
    [
        None,
        {"a": [1, 2.5, True], "$type": "mine"},
        {1: (Decimal("0.10"), b"\xff"), (2, 3): {timedelta(days=1)}},
        datetime(2027, 1, 2, 3, 4),
        Customer(tier=Tier.GOLD, orders=[Order(date(2027, 1, 2), [Hit("policy", 0.25)])]),
    ],
)
def test_a_result_replays_with_its_types_and_without_the_function(tmp_path, result):
    results = [result]
    search = recorded(lambda query: results.pop())
    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode):
            assert repr(search("refunds")) == repr(result)
    with (
        use_cassette(tmp_path / "row.json"),
        pytest.raises(Blocked, match=r'\+ arguments.query: "new"'),
    ):
        search("new")


def test_an_async_function_stands_for_the_calls_that_it_makes(tmp_path, server):
    server.respond = lambda request: {"found": 1}

    @recorded
    async def search(query):
        async with httpx.AsyncClient() as client:
            return (await client.get(server.origin)).json()

    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode):
            assert asyncio.run(search("a")) == {"found": 1}
    assert (
        len(server.requests) == len(json.loads((tmp_path / "row.json").read_text())["calls"]) == 1
    )


def test_outside_a_row_the_function_just_runs():
    assert recorded(date.fromordinal)(1) == date(1, 1, 1)


def test_a_result_that_would_replay_as_something_else_is_refused(tmp_path):
    with (
        use_cassette(tmp_path / "row.json", mode="record"),
        pytest.raises(EvalError, match="object"),
    ):
        recorded(object)()


def test_a_cassette_cannot_name_a_function_to_call(tmp_path):
    path, today = tmp_path / "row.json", recorded(date.today)
    with use_cassette(path, mode="record"):
        today()
    path.write_text(path.read_text().replace('"$type": "date"', '"$type": "builtins:print"'))
    with use_cassette(path), pytest.raises(Blocked, match="damaged"):
        today()
