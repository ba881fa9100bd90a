"""The cases as the page's scripts read them."""

from __future__ import annotations

from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ...core.files import digest
from ...core.wording import money, number_text, seconds_text
from ...results.cases import distinct_reasons, fails_the_run, newly_broken, rows_by_suite
from ...scoring.reporting import score_panels
from ..overview import costs
from ..rerun import target
from .fitting import Row, fitted_prompts, fitted_rows
from .home import without_home
from .sizes import all_within, short_reason, to_json
from .tables import panel_data

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...core.record import CaseResult, RunRecord, ScoreRecord, Span
    from ...core.traffic import Traffic

RUBRICS_BYTES = 500_000  # each row may have a rubric of its own

_money, _seconds = lru_cache(maxsize=1024)(money), lru_cache(maxsize=1024)(seconds_text)


def page_rows(record: RunRecord) -> tuple[list[str], dict[str, Any]]:
    """Each row as JSON, and what the rows share."""
    writer = RowWriter(record)
    rows, shapes = fitted_rows(writer.rows)
    rubrics = all_within(list(writer.rubrics), RUBRICS_BYTES)
    return rows, {"shapes": shapes, "rubrics": rubrics, "shared": fitted_prompts(record)}


class RowWriter:
    def __init__(self, record: RunRecord) -> None:
        self.record = record
        self.rubrics: dict[str, int] = {}
        self.under_floor = {
            (problem["test"], problem.get("model"), problem.get("variant"), problem.get("check"))
            for problem in record["gate"]["problems"]
            if problem["kind"] == "floor"
        }

    def rows(self) -> Iterator[Row]:
        for place, cases in enumerate(rows_by_suite(self.record)):
            yield from (self.row(case, place) for case in cases)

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
            "outputs": case.get("outputs"),
            "panels": [panel for score in failed_first for panel in _panels(score)],
            "verdicts": [shown for score in case["scores"] if (shown := self.verdict(score, case))],
            "spans": [_span(span, case) for span in case["spans"]],
        }
        if case["outcome"] != "pass":
            if_present |= self.failure(case)
        return row | {name: value for name, value in if_present.items() if value}

    def failure(self, case: CaseResult) -> Row:
        reason = case["reason"] and short_reason(case["reason"])
        causes = sorted(map(short_reason, distinct_reasons(case)))
        is_under_floor, detail = self.is_under_floor(case), case["detail"] or ""
        return {
            "reason": reason,
            "reasons": case["reasons"] != [case["reason"]] and case["reasons"],
            "causes": causes != [reason] and causes,
            "missDetails": len(causes) > 1
            and {_cause(s): s.get("detail") for s in case["scores"] if not s["passed"]},
            # A miss's detail quotes the answer, which must stay as it was.
            "detail": detail if case["outcome"] == "miss" else without_home(detail),
            "traceback": without_home(case.get("traceback", "")),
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


def _cause(score: ScoreRecord) -> str:
    """The reason under which a failed score lists its row."""
    return short_reason(": ".join(filter(None, [score.get("check"), score.get("reason")])))


def _panels(score: ScoreRecord) -> list[Row]:
    cause = {} if score["passed"] else {"cause": _cause(score)}
    return [panel_data(panel) | cause for panel in score_panels(score)]


def _standing(case: CaseResult, is_under_floor: bool) -> str:
    if newly_broken(case):
        return "newly broken"
    if is_under_floor:
        return "below the floor"
    if case["outcome"] == "miss" and "critical" in case["tags"]:
        return "critical"
    return "tolerated" if case["tolerated"] else ""


def _span(span: Span, case: CaseResult) -> list[Any]:
    """In the order that trace.js reads. Lists take a third of the room of objects."""
    tokens_in, tokens_out, cost = span["input_tokens"], span["output_tokens"], span["cost"]
    unpriced = span.get("unpriced_calls")
    is_priced = cost or unpriced or span["kind"] in ("model", "judge", "customer")
    fields: Any = span
    more: Row = {name: fields[name] for name in ("error", "retries", "attributes") if name in span}
    if "traffic" in span:
        more["traffic"] = _without_repeats(span["traffic"], case)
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
        more,
    ]


def _without_repeats(traffic: Traffic, case: CaseResult) -> Row:
    """A message that is just the row's input, or a reply that is just its output, becomes true."""
    short: Row = dict(traffic)
    if "messages" in traffic:
        asked = {"role": "user", "content": case["input"]}
        short["messages"] = [each == asked or each for each in traffic["messages"]]
    if traffic.get("reply") == {"role": "assistant", "content": case["output"]}:
        short["reply"] = True
    return short
