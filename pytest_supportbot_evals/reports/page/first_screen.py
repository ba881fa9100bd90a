"""Whether it passed, what broke and what it cost, for a reader who has never seen pytest."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from ...core.statistics import share
from ...core.usage import Spend
from ...core.wording import (
    cost_note,
    count_text,
    counted,
    interval_text,
    mode_label,
    money,
    one_line,
    percent,
    seconds_text,
    verdict,
)
from ...results.cases import fails_the_run, newly_broken
from .. import overview
from .names import Names, link

if TYPE_CHECKING:
    from ...core.record import CaseResult, Role, RunRecord, SuiteResult

HIGHLIGHTS = 4
Tile = tuple[str, str, str]  # a name, a figure and a note


def first_screen(record: RunRecord, names: Names) -> dict[str, Any]:
    broken = [case for case in record["cases"] if fails_the_run(case) or newly_broken(case)]
    problems = [one_line(problem["message"], 400) for problem in record["gate"]["problems"]]
    others = problems[HIGHLIGHTS:]
    return {
        "verdict": verdict(record).capitalize(),
        "explanation": _explanation(record, len(broken)),
        "problems": problems[:HIGHLIGHTS]
        + [f"and {len(others):,} more, in the notes"] * bool(others),
        "mode": mode_label(record["mode"]),
        "tiles": _tiles(record),
        "highlights": _broken(broken, names) if broken else _weak_spots(record),
        "spending": overview.spending(record),
        "facts": [
            (name, one_line(fact, 400)) for name, fact in overview.provenance(record).items()
        ],
        "notes": others + [one_line(note, 1000) for note in record["notes"]],
        "scoreboard": [
            (one_line(group), [_score(suite, names) for suite in suites])
            for group, suites in names.groups.items()
        ],
    }


def _explanation(record: RunRecord, broken: int) -> str:
    totals = record["totals"]
    if not record["gate"]["passed"]:
        return "This run did not meet its checks."
    if record["shard"]:
        return "This is one shard of a run. Floors and the paired test wait for the merge."
    if broken:
        paired = record["gate"]["kind"] == "paired"
        why = "too few to fail the paired test" if paired else "now accepted into the baseline"
        return f"{counted(broken, 'case')} newly missed, {why}."
    if totals["missed"]:
        misses = counted(totals["missed"], "wrong answer")
        if all(case["baseline"] == "miss" for case in record["cases"] if case["tolerated"]):
            return f"Nothing got worse: the accepted baseline already lists this run's {misses}."
        return f"Every suite met the standard set for it, which allows for this run's {misses}."
    return "Every answer was right." if totals["cases"] else "No case ran."


def _tiles(record: RunRecord) -> list[Tile]:
    totals = record["totals"]
    tolerated = sum(case["tolerated"] for case in record["cases"])
    skipped = f", {totals['skipped']:,} skipped" if totals["skipped"] else ""
    rate = percent(share(totals["passed"], totals["cases"]))
    misses = f"{totals['missed'] - tolerated:,} failing, {tolerated:,} tolerated"
    tiles = [
        ("Pass rate", rate, f"{count_text(totals)} cases{skipped}"),
        ("Missed", f"{totals['missed']:,}", misses if totals["missed"] else "no wrong answer"),
        ("Errors", f"{totals['errors']:,}", "cases with no answer to grade"),
        ("Cost", money(totals["cost"]), cost_note(totals) or counted(totals["calls"], "call")),
    ]
    if totals["judge_calls"]:
        note = cost_note(totals, "judge") or counted(totals["judge_calls"], "call")
        tiles.append(("Judge's cost", money(totals["judge_cost"]), note))
    return tiles


def _broken(cases: list[CaseResult], names: Names) -> dict[str, Any]:
    one_for_each_row = {(case["test"], case["id"]): case for case in cases}.values()
    shown = sorted(one_for_each_row, key=lambda case: not newly_broken(case))[:HIGHLIGHTS]
    lines = [
        (
            names.row_link(case),
            one_line(case["id"], 60),
            one_line(f"{case['reason']} · {case['suite']}", 140),
        )
        for case in shown
    ]
    if len(cases) > len(shown):
        more = f"All {len(cases):,} cases"
        lines.append((link(outcome="broken"), more, ""))
    return {"title": "What broke", "lines": lines}


def _weak_spots(record: RunRecord) -> dict[str, Any]:
    counts: Counter[tuple[str, str]] = Counter()
    for suite in record["suites"]:
        counts.update({(suite["name"], why): count for why, count in suite["reasons"].items()})
    lines = [
        (
            link(outcome="miss", q=reason[:200]),
            one_line(reason, 80),
            one_line(f"{counted(count, 'case')} · {name}"),
        )
        for (name, reason), count in counts.most_common(HIGHLIGHTS)
    ]
    return {"title": "Most common misses", "lines": lines}


def _score(suite: SuiteResult, names: Names) -> dict[str, Any]:
    low, high = suite["interval"] or (0, 0)
    floor = suite["min_pass_rate"]
    counts = {
        "errors" if suite["errors"] > 1 else "error": suite["errors"],
        "broken": len(suite["broken"]),
        "fixed": len(suite["fixed"]),
        "flaky": len(suite["flaky"]),
        "skipped": suite["skipped"],
    }
    flags = [(kind, f"{count:,} {kind}") for kind, count in counts.items() if count]
    if floor is not None:
        below = suite["pass_rate"] is not None and suite["pass_rate"] < floor
        flags.append(
            ("broken", f"below {percent(floor)}") if below else ("floor", f"floor {percent(floor)}")
        )
    return {
        "setup": names.setup(suite),
        "link": names.suite_link(suite),
        "passed": count_text(suite),
        "rate": percent(suite["pass_rate"]),
        "interval": interval_text(suite["interval"]),
        "meter": f"--rate:{suite['pass_rate'] or 0:.4f};--low:{low:.4f};--high:{high:.4f}",
        "flags": flags,
        "cost": _short_cost(suite),
        "judge_cost": f"+ {_short_cost(suite, 'judge')} judge" if suite["judge_calls"] else "",
        "latency": seconds_text(suite["latency_p50"]),
    }


def _short_cost(suite: SuiteResult, role: Role = "application") -> str:
    partial = cost_note(suite, role).startswith("partial")
    return money(Spend.of(suite, role).cost) + " (partial)" * partial
