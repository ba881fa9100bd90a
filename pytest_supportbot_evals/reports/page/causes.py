"""The lists beside the verdict: why the run failed and what was loosened, linked to the rows."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ...core.wording import counted, one_line
from ...results.cases import fails_the_run, newly_broken, rows_by_suite
from ..changes_text import loosening_text, prompt_note
from .home import without_home
from .markup import Html, tag
from .names import link
from .sizes import short_reason

if TYPE_CHECKING:
    from collections.abc import Callable

    from ...core.changes import Changes, Loosening
    from ...core.record import CaseResult, Problem, RunRecord
    from ..verdict import Verdict
    from .names import Names

SHOWN_ITEMS, SHOWN_ROWS = 5, 2
# For each kind of problem, the page's filters that show its rows, and a test for one of them.
ROWS_OF_KIND: dict[str, tuple[dict[str, str], Callable[[CaseResult], bool]]] = {
    "errors": ({"outcome": "error"}, lambda case: case["outcome"] == "error"),
    "error_rate": ({"outcome": "error"}, lambda case: case["outcome"] == "error"),
    "critical": (
        {"outcome": "miss", "tag": "critical"},
        lambda case: case["outcome"] == "miss" and "critical" in case["tags"],
    ),
    "misses": (
        {"outcome": "failing"},
        lambda case: (
            fails_the_run(case) and case["outcome"] == "miss" and "critical" not in case["tags"]
        ),
    ),
    "floor": ({"outcome": "failed"}, lambda case: case["outcome"] in ("miss", "error")),
    "paired": ({"outcome": "broken"}, newly_broken),
    "skipped": ({"outcome": "skipped"}, lambda case: case["outcome"] == "skipped"),
}


def causes(record: RunRecord, verdict: Verdict, names: Names, *, has_tests: bool) -> list[Html]:
    changes = record.get("changes")
    cases = rows_by_suite(record) if verdict.problems else []
    leading, rest = verdict.leading_problems(SHOWN_ITEMS)
    problems = [_problem(each, names, cases, has_tests) for each in leading + rest]
    loosened = [_loosening(each, changes) for each in verdict.loosened]
    if problems or loosened:
        return [_list("What broke", problems, len(leading)), _list("Loosened checks", loosened)]
    if changes:
        return [_list("Edits", _edits(changes))]
    return [_list("Most common misses", _misses(names))]


def _list(title: str, items: list[Html], most: int = SHOWN_ITEMS) -> Html:
    if not items:
        return Html()
    shown, rest = items[:most], items[most:]
    more = rest and tag("details", tag("summary", f"{len(rest):,} more"), tag("ul", rest))
    return tag("div", tag("h2", title), tag("ul", shown), more)


def _item(text: str, href: str | None, *notes: object) -> Html:
    return tag("li", tag("a" if href else "b", text, href=href, dir="auto"), " ", notes)


def _problem(
    problem: Problem, names: Names, cases: list[list[CaseResult]], has_tests: bool
) -> Html:
    text, _, more = one_line(without_home(problem["message"]), 600).partition(". ")
    advice = more and tag("small.advice", more, dir="auto")
    key = problem["test"] or "", problem.get("model"), problem.get("variant")
    if (place := names.places.get(key)) is None:
        if group := names.by_test.get(key[0]):
            return _item(text, link(view="evals", suite=group), advice)
        is_a_test = has_tests and problem["kind"] in ("tests", "gone")
        return _item(text, link(view="evals", at="tests") if is_a_test else None, advice)
    filters, is_cause = ROWS_OF_KIND.get(problem["kind"], ({}, lambda case: False))
    rows = list(filter(is_cause, cases[place]))
    if check := problem.get("check"):
        rows = [case for case in rows if not case.get("checks", {}).get(check, True)]
    examples = [
        tag(
            "small",
            tag("a", one_line(case["id"], 60), href=names.row_link(case), dir="auto"),
            " ",
            tag("bdi", one_line(case["reason"] or "", 100)),
        )
        for case in list({case["id"]: case for case in rows}.values())[:SHOWN_ROWS]
    ]
    href = names.rows_link(names.suites[place], check=check, **filters)
    return _item(text, href, advice, tag("div.examples", examples))


def _loosening(loosening: Loosening, changes: Changes | None) -> Html:
    href = link(view="changes") if changes else link(view="evals", outcome="broken")
    text = tag("small", one_line(loosening_text(loosening), 400), dir="auto")
    return _item(one_line(loosening["where"]), href if loosening["rows"] else None, text)


def _edits(changes: Changes) -> list[Html]:
    return [
        _item(each["part"], link(view="changes"), tag("small", prompt_note(each)))
        for each in changes["prompts"][:SHOWN_ITEMS]
    ]


def _misses(names: Names) -> list[Html]:
    counts: Counter[tuple[str, str]] = Counter()
    for suite in names.suites:
        counts.update({(names.group(suite), why): n for why, n in suite["reasons"].items()})
    return [
        _item(
            one_line(reason, 80),
            link(view="evals", suite=group, outcome="miss", reason=short_reason(reason)),
            tag("small", one_line(f"{counted(count, 'case')} · {group}")),
        )
        for (group, reason), count in counts.most_common(SHOWN_ITEMS - 1)
    ]
