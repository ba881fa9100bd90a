"""The cases as the page's scripts read them."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ...core.files import digest
from ...core.traffic import keys_in
from ...core.wording import money, number_text, seconds_text
from ...results.cases import distinct_reasons, fails_the_run, newly_broken, rows_by_suite
from ...scoring.reporting import score_panels
from ..overview import costs
from ..rerun import target
from .sizes import (
    LIMITS,
    Limit,
    all_within,
    encode,
    fair_room,
    short_reason,
    shorten,
    size,
    to_json,
)
from .tables import panel_data

if TYPE_CHECKING:
    from ...core.record import CaseResult, RunRecord, ScoreRecord, Span

ALL_ROWS_BYTES = 12_000_000
ONE_ROW_BYTES = 600_000
SHARED_BYTES = 3_000_000
RUBRICS_BYTES = 500_000  # each row may have a rubric of its own
FAILURE_SHARE = 4  # a case that did not pass may take this many times the room of one that did
ALWAYS_SHOWN = ("input", "expected", "output")
TEXT_DETAILS = ("reasons", "laterMisses", "detail", "traceback", "conversation")
LISTED_DETAILS = ("panels", "verdicts", "spans")
Row = dict[str, Any]

_money, _seconds = lru_cache(maxsize=1024)(money), lru_cache(maxsize=1024)(seconds_text)


def page_rows(record: RunRecord) -> tuple[str, dict[str, Any]]:
    """The rows as JSON, and what they share."""
    writer = RowWriter(record)
    cases = [(place, case) for place, group in enumerate(rows_by_suite(record)) for case in group]
    texts = [writer.text(case, place, ONE_ROW_BYTES) for place, case in cases]
    shares = [1 if case["outcome"] == "pass" else FAILURE_SHARE for _, case in cases]
    sizes = list(map(size, texts))
    room = fair_room(ALL_ROWS_BYTES, sizes, shares)
    for index, (place, case) in enumerate(cases):
        if sizes[index] > room * shares[index]:
            texts[index] = writer.text(case, place, room * shares[index], LIMITS[1:])
    shared = {"rubrics": all_within(list(writer.rubrics), RUBRICS_BYTES), "shared": _shared(record)}
    return f"[{','.join(texts)}]", shared


class RowWriter:
    def __init__(self, record: RunRecord) -> None:
        self.record = record
        self.rubrics: dict[str, int] = {}
        self.under_floor = {
            (problem["test"], problem.get("model"), problem.get("variant"), problem.get("check"))
            for problem in record["gate"]["problems"]
            if problem["kind"] == "floor"
        }

    def text(
        self, case: CaseResult, place: int, room: float, limits: tuple[Limit, ...] = LIMITS
    ) -> str:
        row = self.row(case, place)
        # Most rows are too short to hold anything that needs a cut, which spares a walk of each.
        if limits is LIMITS and len(text := encode(row)) <= limits[0].characters:
            return text
        for limit in limits:
            if size(text := encode(cut := _cut(row, limit))) <= room:
                return text
        bare = {
            name: value for name, value in cut.items() if name not in TEXT_DETAILS + LISTED_DETAILS
        }
        for name in ALWAYS_SHOWN:
            if isinstance(row[name], list | dict):
                bare[name] = shorten(to_json(row[name]), LIMITS[-1])
        return encode(bare | {"trimmed": True})

    def row(self, case: CaseResult, place: int) -> Row:
        row = {
            "suite": place,
            "id": case["id"],
            "outcome": case["outcome"],
            "node": target(self.record, case),
            "input": case["input"],
            "expected": case["expected"],
            "output": case["output"],
        }
        figures = {} if case["latency"] is None else {"Latency": _seconds(case["latency"])}
        figures |= costs(case)
        figures |= {name: number_text(m["value"]) for name, m in case.get("metrics", {}).items()}
        failed_first = sorted(case["scores"], key=itemgetter("passed"))
        if_present = {
            "repeat": case["repeat"],
            "line": case["line"],
            "tags": case["tags"],
            "figures": figures,
            "seconds": case["latency"] and round(case["latency"], 4),
            "dollars": case["cost"],
            "checks": case.get("checks"),
            "conversation": case.get("conversation"),
            "panels": [panel_data(p) for score in failed_first for p in score_panels(score)],
            "verdicts": [shown for score in case["scores"] if (shown := self.verdict(score, case))],
            "spans": list(map(_span, case["spans"])),
        }
        if case["outcome"] != "pass":
            if_present |= self.failure(case)
        return row | {name: value for name, value in if_present.items() if value}

    def failure(self, case: CaseResult) -> Row:
        reason = case["reason"] and short_reason(case["reason"])
        causes = sorted(map(short_reason, distinct_reasons(case)))
        is_under_floor = self.is_under_floor(case)
        return {
            "reason": reason,
            "reasons": case["reasons"] != [case["reason"]] and case["reasons"],
            "causes": causes != [reason] and causes,
            "laterMisses": {
                score["reason"]: score.get("detail")
                for score in case["scores"]
                if not score["passed"] and score.get("reason", reason) != reason
            },
            "detail": case["detail"],
            "traceback": case.get("traceback"),
            "turn": case.get("turn"),
            "failing": fails_the_run(case) or is_under_floor,
            "broken": newly_broken(case),
            "standing": _standing(case, is_under_floor),
        }

    def is_under_floor(self, case: CaseResult) -> bool:
        """A floor tolerates each miss alone, but these are the ones that failed it together."""
        failed = [None, *(name for name, passed in case.get("checks", {}).items() if not passed)]
        suite = case["test"], case["model"], case["variant"]
        return case["tolerated"] and any((*suite, name) in self.under_floor for name in failed)

    def verdict(self, score: ScoreRecord, case: CaseResult) -> Row:
        """What a judge said, and the label that it was held against."""
        shown: Row = {}
        if agreement := score.get("agreement"):
            shown["label"] = "pass" if agreement["label"] else "fail"
            shown["verdict"] = "pass" if agreement["verdict"] else "fail"
        if judgement := (agreement or score).get("judgement"):
            question = case["input"] if judgement["input"] is None else judgement["input"]
            seen = question, judgement["output"], judgement["context"]
            shown |= dict(zip(("input", "output", "context"), seen, strict=True))
            shown |= {
                "key": digest(to_json([*seen, judgement["rubric"]]), 12),
                "rubric": self.rubrics.setdefault(judgement["rubric"], len(self.rubrics)),
                "verdict": judgement["verdict"],
                "votes": [[v["model"], v["verdict"], v["reason"]] for v in judgement["votes"]],
            }
        return shown


def _standing(case: CaseResult, is_under_floor: bool) -> str:
    if newly_broken(case):
        return "newly broken"
    if is_under_floor:
        return "below the floor"
    if case["outcome"] == "miss" and "critical" in case["tags"]:
        return "critical"
    return "tolerated" if case["tolerated"] else ""


def _span(span: Span) -> list[Any]:
    """In the order that trace.js reads. Lists take a third of the room of objects."""
    tokens_in, tokens_out, cost = span["input_tokens"], span["output_tokens"], span["cost"]
    unpriced = span.get("unpriced_calls")
    is_priced = cost or unpriced or span["kind"] in ("model", "judge", "customer")
    more: Any = span
    return [
        span["name"],
        span["kind"],
        span["parent"],
        span["start"],
        span["seconds"],
        _seconds(span["seconds"]),
        f"{tokens_in or 0} in, {tokens_out or 0} out" if tokens_in or tokens_out else "",
        (_money(cost) + (" (partial)" if unpriced and cost is not None else ""))
        if is_priced
        else "",
        {
            name: more[name]
            for name in ("traffic", "error", "retries", "attributes")
            if name in span
        },
    ]


def _cut(row: Row, limit: Limit) -> Row:
    """The lists that scripts draw from keep their shape: only the text in them is cut."""
    cut = row | {
        name: shorten(row[name], limit) for name in ALWAYS_SHOWN + TEXT_DETAILS if name in row
    }
    for name in ("tags", *LISTED_DETAILS):
        if name in row:
            cut[name] = [_cut_text(item, limit) for item in row[name][: max(limit.items, 12)]]
            if len(cut[name]) < len(row[name]):
                cut["trimmed"] = True
    return cut


def _cut_text(value: Any, limit: Limit) -> Any:
    if isinstance(value, list):
        return [_cut_text(item, limit) for item in value]
    if not isinstance(value, dict):
        return shorten(value, limit)
    free = ("input", "output", "context", "arguments", "result", "attributes")
    return {
        key: (shorten if key in free else _cut_text)(item, limit) for key, item in value.items()
    }


def _shared(record: RunRecord) -> dict[str, Any]:
    """If the prompts do not all fit, those stay that the most rows need."""
    shared = record["shared"]
    sizes = {key: size(to_json(value)) + len(key) for key, value in shared.items()}
    if sum(sizes.values()) <= SHARED_BYTES:
        return shared
    uses: Counter[str] = Counter()
    for case in record["cases"]:
        keys = {key for span in case["spans"] for key in keys_in(span.get("traffic", {}), shared)}
        uses.update(
            dict.fromkeys(keys & shared.keys(), 1 if case["outcome"] == "pass" else FAILURE_SHARE)
        )
    kept, room = {}, SHARED_BYTES
    for key, _ in uses.most_common():
        if sizes[key] <= room:
            kept[key], room = shared[key], room - sizes[key]
    return kept
