"""The cases as the page's scripts read them, cut so that the whole stays small enough to share."""

from __future__ import annotations

import json
import shlex
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.wording import cost_text, money, number_text, seconds_text
from ...results.cases import fails_the_run, newly_broken, rows_by_suite

if TYPE_CHECKING:
    from ...core.record import CaseResult, RunRecord, ScoreRecord, Span

ALL_ROWS_BYTES = 12_000_000
ALL_RUBRICS_CHARACTERS = 500_000  # each row may have a rubric of its own
ONE_ROW_BYTES = 400_000
FAILURE_SHARE = 4  # a case that did not pass may take this many times the room of one that did
LARGEST_EXACT_INTEGER = 2**53  # in JavaScript


class Limit(NamedTuple):
    characters: int
    items: int


LIMITS = (Limit(20_000, 1000), Limit(2000, 200), Limit(400, 40), Limit(120, 10))
DETAILS = ("scores", "spans", "conversation", "metrics", "detail", "reasons")
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_money = lru_cache(maxsize=1024)(money)


def encode(data: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return _to_json(data).replace("<", "\\u003c")


def page_rows(record: RunRecord) -> tuple[str, dict[str, Any]]:
    """The rows as JSON, and what they share."""
    rubrics: dict[str, int] = {}
    cases = [(place, case) for place, group in enumerate(rows_by_suite(record)) for case in group]
    texts = [encode(_row(case, place, LIMITS[0], rubrics)) for place, case in cases]
    shares = [1 if case["outcome"] == "pass" else FAILURE_SHARE for _, case in cases]
    sizes = list(map(_size, texts))
    room_of_a_share = _fair_room(sizes, shares)
    for index, (place, case) in enumerate(cases):
        room = min(ONE_ROW_BYTES, room_of_a_share * shares[index])
        if sizes[index] > room:
            texts[index] = _fitted(case, place, room, rubrics)
    rubric_limit = Limit(ALL_RUBRICS_CHARACTERS // max(len(rubrics), 1), 0)
    shared = {
        "rubrics": [shorten(rubric, rubric_limit) for rubric in rubrics],
        "rerunOptions": shlex.join(record["rerun_options"]),
    }
    return f"[{','.join(texts)}]", shared


def shorten(value: Any, limit: Limit) -> Any:
    """Every cut leaves a mark that says how much is gone."""
    if isinstance(value, str):
        over = len(value) - limit.characters
        return (
            f"{value[: limit.characters]}… [cut: {over:,} more characters]" if over > 0 else value
        )
    if isinstance(value, list):
        kept = [shorten(item, limit) for item in value[: limit.items]]
        over = len(value) - limit.items
        return [*kept, f"… [cut: {over:,} more items]"] if over > 0 else kept
    if isinstance(value, dict):
        pairs = islice(value.items(), max(limit.items, 20))
        fields = {shorten(key, limit): shorten(item, limit) for key, item in pairs}
        over = len(value) - len(fields)
        return fields | {"…": f"… [cut: {over:,} more fields]"} if over else fields
    return str(value) if isinstance(value, int) and abs(value) > LARGEST_EXACT_INTEGER else value


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "backslashreplace"))


def _fair_room(sizes: list[int], shares: list[int]) -> float:
    """The bytes for one share, once the small rows have taken the little that they need."""
    room, shares_left = float(ALL_ROWS_BYTES), sum(shares)
    if sum(sizes) > room:
        for size, share in sorted(zip(sizes, shares, strict=True), key=lambda row: row[0] / row[1]):
            if size / share > room / shares_left:
                return room / shares_left
            room, shares_left = room - size, shares_left - share
    return ONE_ROW_BYTES


def _fitted(case: CaseResult, place: int, room: float, rubrics: dict[str, int]) -> str:
    for limit in LIMITS[1:]:
        row = _row(case, place, limit, rubrics)
        if _size(text := encode(row)) <= room:
            return text
    bare = {name: value for name, value in row.items() if name not in DETAILS}
    for name in ("input", "expected", "output"):
        if isinstance(row.get(name), list | dict):
            bare[name] = shorten(_to_json(row[name]), LIMITS[-1])
    return encode(bare | {"trimmed": True})


def _row(case: CaseResult, place: int, limit: Limit, rubrics: dict[str, int]) -> dict[str, Any]:
    row = {
        "suite": place,
        "id": case["id"],
        "outcome": case["outcome"],
        "node": shlex.quote(case["nodeid"]),
        "input": shorten(case["input"], limit),
        "expected": shorten(case["expected"], limit),
        "output": shorten(case["output"], limit),
    }
    if_present = {
        "repeat": case["repeat"],
        "line": case["line"],
        "tags": case["tags"] and shorten(case["tags"], LIMITS[1]),
        "reason": case["reason"] and shorten(case["reason"], LIMITS[2]),
        "reasons": case["reasons"][1:] and shorten(case["reasons"], limit),
        "detail": case["detail"] and shorten(case["detail"], limit),
        "failing": fails_the_run(case),
        "broken": newly_broken(case),
        "turn": case.get("turn"),
        "latency": case["latency"] is not None and seconds_text(case["latency"]),
        "cost": case["calls"] and cost_text(case),
        "judgeCost": case["judge_calls"] and cost_text(case, "judge"),
        "conversation": "conversation" in case and shorten(case["conversation"], limit),
        "metrics": {name: number_text(m["value"]) for name, m in case.get("metrics", {}).items()},
        "scores": [
            s for each in case["scores"][: limit.items] if (s := _score(each, limit, rubrics))
        ],
        "spans": [_span(span, limit) for span in case["spans"][: limit.items]],
        "trimmed": max(len(case["spans"]), len(case["scores"])) > limit.items,
    }
    return row | {name: value for name, value in if_present.items() if value}


def _score(score: ScoreRecord, limit: Limit, rubrics: dict[str, int]) -> dict[str, Any]:
    """Only evidence that the row does not show already."""
    shown: dict[str, Any] = {}
    if "alignment" in score:
        shown["alignment"] = shorten(score["alignment"], limit)
    if forecast := score.get("forecast"):
        chances = forecast["probabilities"]
        if chances.keys() == {"true"}:
            chances = chances | {"false": 1 - chances["true"]}
        ranked = sorted(chances.items(), key=lambda option: -option[1])
        options = [[name, round(chance, 3), f"{chance:.1%}"] for name, chance in ranked[:10]]
        shown["forecast"] = {
            "name": forecast["name"],
            "truth": forecast["truth"],
            "options": options,
        }
    agreement = score.get("agreement")
    if agreement:
        shown["label"] = "pass" if agreement["label"] else "fail"
    if judgement := (agreement or score).get("judgement"):
        shown["judgement"] = {
            "rubric": rubrics.setdefault(judgement["rubric"], len(rubrics)),
            "verdict": judgement["verdict"],
            "input": shorten(judgement["input"], limit),
            "output": shorten(judgement["output"], limit),
            "context": shorten(judgement["context"], limit),
            "votes": [
                [vote["model"], vote["verdict"], shorten(vote["reason"], limit)]
                for vote in judgement["votes"]
            ],
        }
    return shown


def _span(span: Span, limit: Limit) -> list[Any]:
    """In the order that trace.js reads. Lists take a third of the room of objects."""
    tokens_in, tokens_out = span["input_tokens"], span["output_tokens"]
    priced = span["cost"] or span["kind"] in ("model", "judge")
    return [
        shorten(span["name"], LIMITS[2]),
        span["kind"],
        span["parent"],
        round(span["start"], 5),
        round(span["seconds"], 5),
        seconds_text(span["seconds"]),
        f"{tokens_in or 0} in, {tokens_out or 0} out" if tokens_in or tokens_out else "",
        _money(span["cost"]) if priced else "",
        shorten(span["error"], limit) if "error" in span else "",
        shorten(span["attributes"], limit) if span.get("attributes") else None,
    ]
