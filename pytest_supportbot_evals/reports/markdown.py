"""The run as a pull-request comment: the verdict, what changed, the scoreboard and the cost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.plain import as_text
from ..core.wording import cost_text, number_text, percent, rate_text, seconds_text, suite_label
from ..results.cases import fails_the_run, newly_broken, rows_by_suite, suite_key
from ..results.comparison import key_of_b
from . import comparison_text, overview
from .changes_text import loosening_text
from .markdown_changes import LISTED_ROWS, changes_blocks
from .markdown_text import bullets, folded, section, table, text
from .suite_text import scorer_sentences
from .verdict import verdict_on

if TYPE_CHECKING:
    from ..core.record import CaseResult, RunRecord, SuiteResult

# Bytes for each list. With those of the changes they stay under the 60,000 of a safe comment.
LARGE, MEDIUM, SMALL = 6000, 3500, 1800
LEADING_PROBLEMS = 10
SIGNS = {"passed": "✅", "failed": "❌", "caution": "⚠️"}


def render_markdown(record: RunRecord) -> str:
    verdict, changes = verdict_on(record), record.get("changes")
    leading, rest = verdict.leading_problems(LEADING_PROBLEMS)
    problems = [text(problem["message"], 500) for problem in leading + rest]
    loosened = [f"**{text(x['where'])}**: {text(loosening_text(x), 900)}" for x in verdict.loosened]
    facts = [f"{name}: {text(value, 300)}" for name, value in overview.provenance(record).items()]
    costs = [f"**{name}:** {cost}." for name, cost in overview.costs(record["totals"]).items()]
    opening = [overview.tally(record), overview.mode_label(record), text(verdict.explanation, 900)]
    blocks = [
        f"## {SIGNS[verdict.tone]} {verdict.headline}",
        ". ".join(opening).strip(),
        bullets(problems, MEDIUM),
        section("Loosened checks", bullets(loosened, MEDIUM)),
        *(changes_blocks(record, changes) if changes else ()),
        *_failures(record, MEDIUM // 2 if changes else 2 * LARGE),
        section("Scoreboard", _scoreboard(record)),
        section("Checks", _checks(record)),
        " ".join([*costs, overview.spending(record)]),
        folded("Failures by reason", _reasons(record)),
        folded("Models and variants compared", _quoted(comparison_text.comparison_lines(record))),
        folded("Scorecard", _scorecard(record)),
        folded("From the scorers", _from_scorers(record)),
        folded("Notes", _quoted(record["notes"])),
        f"<sub>{' · '.join(facts)}</sub>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _quoted(lines: list[str]) -> str:
    return bullets([text(line, 800) for line in lines], SMALL)


def _failures(record: RunRecord, budget: int) -> list[str]:
    """The rows that broke the baseline or fail the run, unless the changes show them already."""
    changes = record.get("changes")
    shown = {
        (key_of_b(suite["comparison"]), row)
        for suite in (changes["suites"] if changes else ())
        for row in suite["comparison"]["broken"]
    }
    broken, failing = [], []
    for suite, cases in zip(record["suites"], rows_by_suite(record), strict=True):
        for case in cases:
            if (suite_key(case), case["id"]) in shown:
                continue
            if newly_broken(case):
                broken.append((suite, case))
            elif fails_the_run(case):
                failing.append((suite, case))
    broken.sort(key=lambda row: row[1]["tolerated"])
    failing.sort(key=lambda row: "critical" not in row[1]["tags"])
    return [
        section(f"Newly broken ({len(broken):,})", _rows(broken, budget)),
        section(f"Failing rows ({len(failing):,})", _rows(failing, budget)),
    ]


def _rows(rows: list[tuple[SuiteResult, CaseResult]], budget: int) -> str:
    lines = [
        [
            text(case["id"], 80) + (f" (repeat {case['repeat']})" if case["repeat"] else ""),
            text(suite_label(suite)),
            _reason(case),
            _value(case["expected"]),
            _value(case["detail"] if case["outcome"] == "error" else case["output"]),
        ]
        for suite, case in rows[:LISTED_ROWS]
    ]
    return table(["Row", "Suite", "Reason", "Expected", "Actual"], lines, budget, len(rows))


def _reason(case: CaseResult) -> str:
    reasons = text("; ".join(case["reasons"]) or case["reason"] or "")
    if case["outcome"] == "error":
        return f"**error:** {reasons}"
    return f"{reasons} (tolerated)" if case["tolerated"] else reasons


def _value(value: Any) -> str:
    return "" if value is None else text(as_text(value), 80)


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


def _checks(record: RunRecord) -> str:
    lines = [
        [text(suite_label(suite)), text(name), rate_text(check), floor]
        for suite in record["suites"]
        for name, check in suite["checks"].items()
        for floor in ["" if check["floor"] is None else percent(check["floor"])]
    ]
    return table(["Suite", "Check", "Passed [95% interval]", "Floor"], lines, SMALL)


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


def _from_scorers(record: RunRecord) -> str:
    suites = record["suites"]
    return _quoted([f"{suite_label(s)}: {line}" for s in suites for line in scorer_sentences(s)])
