"""The run as a pull-request comment: the verdict, what broke, the scoreboard and the cost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.plain import as_text
from ..core.wording import (
    cost_text,
    counted,
    listed,
    mode_label,
    number_text,
    rate_text,
    seconds_text,
    suite_label,
    verdict,
)
from ..results.cases import fails_the_run, newly_broken, rows_by_suite, suite_key
from ..results.comparison import compare, sides_of
from ..results.loosening import loosenings
from ..results.pairing import pairs_across, unpaired
from . import comparison_text, overview
from .markdown_text import bullets, folded, section, table, text

if TYPE_CHECKING:
    from ..core.record import CaseResult, RunRecord, SuiteResult

# Bytes for each list. With the text between them they stay under the 60,000 of a safe comment.
LARGE, SMALL = 10_000, 4_000
LISTED_ROWS = 40


def render_markdown(record: RunRecord, base: RunRecord | None = None) -> str:
    """`base` is the run of the branch that this one would be merged into."""
    loosened = _loosened(base, record) if base else ""
    against_base, broken_since_base = _against(base, record) if base else ("", set())
    broken, failing = [], []
    for suite, cases in zip(record["suites"], rows_by_suite(record), strict=True):
        for case in cases:
            since_base = (suite_key(case), case["id"]) in broken_since_base
            if newly_broken(case) or (since_base and case["outcome"] == "miss"):
                broken.append((suite, case))
            elif fails_the_run(case):
                failing.append((suite, case))
    broken.sort(key=lambda row: row[1]["tolerated"])

    shard = (
        f" in shard {record['shard']['index']}/{record['shard']['count']}"
        if record["shard"]
        else ""
    )
    mark = "✅" if record["gate"]["passed"] else "❌"
    problems = [text(problem["message"], 500) for problem in record["gate"]["problems"]]
    facts = [f"{name}: {text(value, 300)}" for name, value in overview.provenance(record).items()]
    blocks = [
        f"## {mark} Evals {verdict(record)}{shard}"
        + (", with loosened checks" if loosened else ""),
        f"{overview.tally(record)}. {mode_label(record['mode'])}.",
        bullets(problems, SMALL),
        section(f"Newly broken ({len(broken):,})", _rows(broken, LARGE)),
        section("⚠️ Loosened in this change", loosened),
        section(f"Failing rows ({len(failing):,})", _rows(failing, LARGE // 2)),
        section("Scoreboard", _scoreboard(record)),
        _cost(record),
        section("Against the base branch", against_base),
        folded("Failures by reason", _reasons(record)),
        folded("Models and variants compared", _quoted(comparison_text.comparison_lines(record))),
        folded("Scorecard", _scorecard(record)),
        folded("Notes", _quoted(record["notes"])),
        f"<sub>{' · '.join(facts)}</sub>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _quoted(lines: list[str]) -> str:
    return bullets([text(line, 800) for line in lines], SMALL)


def _against(base: RunRecord, record: RunRecord) -> tuple[str, set[object]]:
    """The comparisons in words, and the rows that broke."""
    sides = sides_of(record)
    pairs = pairs_across(sides_of(base), sides)
    lines, unchanged = [], 0
    broken: set[object] = set()
    for a, b in pairs:
        comparison = compare(a, b)
        broken.update((suite_key(b.suite), row_id) for row_id in comparison["broken"])
        moved = comparison["broken"] or comparison["fixed"] or comparison["added"]
        same_cost = comparison_text.ratio_text(comparison["cost_ratio"]) in ("1.0x", "unknown")
        if not moved and same_cost and comparison["a"] == comparison["b"]:
            unchanged += 1
            continue
        title = comparison_text.title(comparison, "base", "now")
        added = f" {counted(len(comparison['added']), 'row')} added." if comparison["added"] else ""
        lines.append(f"{title}: {comparison_text.summary(comparison, 'This change')}{added}")
    lines += [f"{suite_label(side.suite)}: new." for side in unpaired(sides, pairs)]
    if unchanged:
        lines.append(f"No row changed its outcome in {counted(unchanged, 'suite result')}.")
    return _quoted(lines), broken


def _loosened(base: RunRecord, record: RunRecord) -> str:
    lines = []
    for where, change, rows in loosenings(base, record):
        which = f": {text(listed(rows, 10), 900)}" if rows else ""
        lines.append(f"{text(where)}: **{change}**{which}")
    return bullets(lines, SMALL)


def _rows(rows: list[tuple[SuiteResult, CaseResult]], budget: int) -> str:
    lines = [
        [
            text(case["id"], 80) + (f" (repeat {case['repeat']})" if case["repeat"] else ""),
            text(suite_label(suite)),
            _reason(case),
            _value(case["expected"]),
            _value(case["output"]),
        ]
        for suite, case in rows[:LISTED_ROWS]
    ]
    body = table(["Row", "Suite", "Reason", "Expected", "Actual"], lines, budget)
    more = len(rows) - LISTED_ROWS
    return f"{body}\n\n… and {more:,} more. The HTML report has them all." if more > 0 else body


def _reason(case: CaseResult) -> str:
    reasons = text("; ".join(case["reasons"]) or case["reason"] or "")
    if case["outcome"] == "error":
        return f"**error:** {reasons}"
    return f"{reasons} (tolerated)" if case["tolerated"] else reasons


def _value(value: Any) -> str:
    if value is None:
        return ""
    return text(as_text(value), 80)


def _scoreboard(record: RunRecord) -> str:
    header = ["Suite", "Passed [95% interval]", "Missed", "Errors", "Cost", "Median latency"]
    lines = [
        [
            text(suite_label(suite)),
            rate_text(suite),
            str(suite["missed"]),
            str(suite["errors"]),
            cost_text(suite),
            seconds_text(suite["latency_p50"]),
        ]
        for suite in record["suites"]
    ]
    return table(header, lines, LARGE)


def _cost(record: RunRecord) -> str:
    totals = record["totals"]
    judge = f" **Judge:** {cost_text(totals, 'judge')}." if totals["judge_calls"] else ""
    return f"**Cost:** {cost_text(totals)}.{judge} {overview.spending(record)}"


def _reasons(record: RunRecord) -> str:
    found = [
        (count, f"{kind}{text(reason)}", text(suite_label(suite)))
        for suite in record["suites"]
        for kind, reasons in (("", suite["reasons"]), ("**error:** ", suite["error_reasons"]))
        for reason, count in reasons.items()
    ]
    found.sort(key=lambda entry: -entry[0])
    lines = [[str(count), reason, label] for count, reason, label in found]
    return table(["Cases", "Reason", "Suite"], lines, SMALL)


def _scorecard(record: RunRecord) -> str:
    lines = [
        [text(suite_label(suite)), f"{text(name)} ({each['summary']})", number_text(each["value"])]
        for suite in record["suites"]
        for name, each in suite["metrics"].items()
    ]
    return table(["Suite", "Metric", "Value"], lines, SMALL)
