"""What makes a run red, as far as its rows can show."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core.statistics import SIGNIFICANCE, paired_p_value
from ..core.wording import counted, listed, p_text, percent, suite_label
from .cases import cases_of, row_ids

if TYPE_CHECKING:
    from ..core.record import CaseResult, Problem, ProblemKind, Rate, SuiteResult


def find_problems(
    suites: list[SuiteResult], cases: list[CaseResult], *, paired: bool, shard: bool
) -> Iterator[Problem]:
    """A shard leaves the rules that need all the rows to `merge`."""
    by_test: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for suite, rows in zip(suites, cases_of(suites, cases), strict=True):
        by_test[suite["test"]] += rows
        yield from _failed_rows(suite, rows)
        if not shard and _is_gated(suite) and not suite["cases"]:
            text = "every row was skipped, so nothing was checked. Remove the skip or the suite."
            yield _problem("skipped", suite, text)
            continue
        yield from _skipped_rows(suite, rows)
        if not shard:
            yield from _below_floors(suite)
            yield from _too_many_outages(suite, rows)
            yield from _worse(suite, rows) if paired else ()
    for suite in {suite["test"]: suite for suite in suites}.values():
        if not shard and not suite["unselected_rows"]:
            yield from _asked_for_nothing(suite, by_test[suite["test"]])


def unjudged_floors(suites: list[SuiteResult]) -> Iterator[str]:
    for suite in suites:
        if suite["picked"] and (suite["floors"] or suite["min_pass_rate"] is not None):
            rows = counted(suite["rows"], "row")
            yield f"{suite['name']}: its floor was not judged, as you picked {rows} of the suite."


def _problem(kind: ProblemKind, suite: SuiteResult, text: str) -> Problem:
    return {
        "kind": kind,
        "test": suite["test"],
        "model": suite["model"],
        "variant": suite["variant"],
        "message": f"{suite_label(suite)}: {text}",
    }


def _is_gated(suite: SuiteResult) -> bool:
    return suite["baseline"] or bool(suite["floors"]) or suite["min_pass_rate"] is not None


def _failed_rows(suite: SuiteResult, rows: list[CaseResult]) -> Iterator[Problem]:
    failed = [case for case in rows if not case["tolerated"]]
    if errors := Counter(case["reason"] or "" for case in failed if case["outcome"] == "error"):
        reasons = ", ".join(reason for reason, _ in errors.most_common(3))
        yield _problem("errors", suite, f"{counted(errors.total(), 'error')} ({reasons})")
    misses = [case for case in failed if case["outcome"] == "miss"]
    if critical := [case for case in misses if "critical" in case["tags"]]:
        text = counted(len(critical), "critical miss", "critical misses")
        yield _problem("critical", suite, f"{text}: {listed(row_ids(critical))}")
    if others := len(misses) - len(critical):
        why = " that the baseline does not accept" if suite["baseline"] else ""
        yield _problem("misses", suite, counted(others, "miss", "misses") + why)


def _skipped_rows(suite: SuiteResult, rows: list[CaseResult]) -> Iterator[Problem]:
    skipped = [case for case in rows if case["outcome"] == "skipped"]
    if critical := [case for case in skipped if "critical" in case["tags"]]:
        ids = listed(row_ids(critical))
        text = f"critical rows were skipped: {ids}. Run them, or remove the tag."
        yield _problem("skipped", suite, text)
    if held := [case for case in skipped if case["baseline"] and "critical" not in case["tags"]]:
        advice = "Run them, or take them out of the baseline with `pytest --snapshot-update`."
        yield _problem(
            "skipped",
            suite,
            f"rows of the baseline were skipped: {listed(row_ids(held))}. {advice}",
        )


def _below_floors(suite: SuiteResult) -> Iterator[Problem]:
    if (floor := suite["min_pass_rate"]) is not None and _is_below(suite, suite, floor):
        yield _problem("floor", suite, f"{_rate(suite)} is below min_pass_rate={floor}")
    for name, floor in suite["floors"].items():
        check = suite["checks"].get(name)
        if check and _is_below(suite, check, floor):
            text = f"the check `{name}` passed {_rate(check)}, below its floor of {floor}"
        elif not check and not suite["unselected_rows"] and suite["errors"] < suite["cases"]:
            names = listed(list(suite["checks"])) or "none"
            text = (
                f"min_pass_rate has a floor for `{name}`, but no row ran a check of that name "
                f"(the names used: {names}). Correct the name, or remove the floor."
            )
        else:
            continue
        yield {**_problem("floor", suite, text), "check": name}


def _is_below(suite: SuiteResult, rate: Rate | SuiteResult, floor: float) -> bool:
    """Rows picked by hand are no sample. They fail a floor only if the others could not save it."""
    others = suite["unselected_rows"] * suite["cases"] / suite["rows"] if suite["picked"] else 0
    return (rate["passed"] + others) / (rate["cases"] + others) < floor


def _rate(rate: Rate | SuiteResult) -> str:
    return f"{rate['passed']}/{rate['cases']} ({percent(rate['pass_rate'])})"


def _too_many_outages(suite: SuiteResult, rows: list[CaseResult]) -> Iterator[Problem]:
    outages = sum(case["tolerated"] and case["outcome"] == "error" for case in rows)
    if outages and (
        outages / suite["cases"] > (suite["max_error_rate"] or 0) or outages == suite["cases"]
    ):
        share = f"{outages}/{suite['cases']} ({percent(outages / suite['cases'])})"
        text = f"the provider failed on {share}, more than max_error_rate={suite['max_error_rate']}"
        yield _problem("error_rate", suite, text)


def _worse(suite: SuiteResult, rows: list[CaseResult]) -> Iterator[Problem]:
    changes: Counter[str] = Counter()
    for case in rows:
        if case["baseline"] and case["outcome"] in ("pass", "miss"):
            changes[case["id"]] += (case["outcome"] == "pass") - (case["baseline"] == "pass")
    broken = sum(change < 0 for change in changes.values())
    fixed = sum(change > 0 for change in changes.values())
    could_break = {c["id"] for c in rows if c["baseline"] == "pass" and c["id"] in changes}
    if (p_value := paired_p_value(list(changes.values()))) <= SIGNIFICANCE:
        why = f"one-sided {p_text(p_value)}"
    elif broken and suite["errors"] and too_few_to_pair(len(could_break)):
        why = "and errors left too few rows for the paired test"
    else:
        return
    yield _problem(
        "paired", suite, f"worse than the baseline ({broken} broken, {fixed} fixed, {why})"
    )


def too_few_to_pair(passing_rows: int) -> bool:
    """The paired test could not fail even if every one of them broke."""
    return 0.5**passing_rows > SIGNIFICANCE


def _asked_for_nothing(suite: SuiteResult, rows: list[CaseResult]) -> Iterator[Problem]:
    if any(case["outcome"] == "error" and not case["tolerated"] for case in rows):
        return  # the run is red, and those rows may be the ones that ask for something
    scores = [score for case in rows for score in case["scores"] if "site" in score]
    empty = {(s["site"], s.get("check")): s["vacuous"] for s in scores if s.get("vacuous")}
    real = {(s["site"], s.get("check")) for s in scores if "vacuous" not in s} if empty else ()
    for site, name in empty.keys() - real:
        yield {
            "kind": "vacuous",
            "test": suite["test"],
            "message": f"{suite['name']}: the check at {site} could not fail in any row "
            f"({empty[site, name]}). Give it something to check, or remove it.",
        }
