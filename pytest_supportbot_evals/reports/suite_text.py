"""One suite's results in words."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ..core.usage import Spend
from ..core.wording import (
    count_text,
    counted,
    listed,
    money,
    number_text,
    one_line,
    percent,
    seconds_text,
)
from ..scoring.reporting import suite_panels
from .overview import costs

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.record import Role, SuiteResult

MOST_REASONS = 8
MOST_TAGS = 12


def suite_names(suites: list[SuiteResult]) -> dict[str, str]:
    """By test. Suites that share a name go by their node ids."""
    names = {suite["test"]: suite["name"] for suite in suites}
    uses = Counter(names.values())
    return {test: name if uses[name] == 1 else test for test, name in names.items()}


def short_cost(suite: SuiteResult, role: Role = "application") -> str:
    _, cost, unpriced = Spend.of(suite, role)
    return money(cost) + (" (partial)" if unpriced and cost is not None else "")


def check_rates(suite: SuiteResult) -> str:
    rates = (
        f"{name} {count_text(check)}"
        + ("" if check["floor"] is None else f" (floor {percent(check['floor'])})")
        for name, check in suite["checks"].items()
    )
    return f"checks: {', '.join(rates)}"


def scorer_sentences(suite: SuiteResult) -> list[str]:
    return [sentence for panel in suite_panels(suite) for sentence in panel.brief]


def scorecard(suite: SuiteResult) -> dict[str, str]:
    """The suite's figures other than pass rates, by name."""
    figures = {}
    for name, metric in suite["metrics"].items():
        partial = f" (of {metric['count']} cases)" if metric["count"] < suite["cases"] else ""
        figures[f"{name} ({metric['summary']})"] = number_text(metric["value"]) + partial
    if (tries := len(suite["pass_hat_k"])) > 1:
        figures[f"Passes all of {tries} tries (pass^{tries})"] = percent(suite["pass_hat_k"][-1])
        figures[f"Passes one of {tries} tries (pass@{tries})"] = percent(suite["pass_at_k"][-1])
    figures |= costs(suite)
    if suite["calls"]:
        figures["Cost per correct case"] = money(suite["cost_per_correct"])
    if suite["latency_p50"] is not None:
        figures["Median latency"] = seconds_text(suite["latency_p50"])
        figures["90th percentile latency"] = seconds_text(suite["latency_p90"])
    return figures


def suite_details(suite: SuiteResult) -> Iterator[str]:
    if suite["checks"]:
        yield check_rates(suite)
    for prefix, reasons in (("", suite["reasons"]), ("error: ", suite["error_reasons"])):
        counts = list(reasons.items())
        yield from (f"{n:>4}  {prefix}{one_line(why, 120)}" for why, n in counts[:MOST_REASONS])
        if rest := counts[MOST_REASONS:]:
            yield f"{sum(n for _, n in rest):>4}  for {counted(len(rest), 'other reason')}"
    for change, ids in (("broken", suite["broken"]), ("fixed", suite["fixed"])):
        if ids:
            yield f"{len(ids)} {change} since the baseline: {listed(ids)}"
    if suite["flaky"]:
        yield f"{len(suite['flaky'])} flaky: {listed(suite['flaky'])}"
    if tags := list(suite["tags"].items())[:MOST_TAGS]:
        yield "by tag: " + ", ".join(f"{tag} {count_text(rate)}" for tag, rate in tags)
    if figures := scorecard(suite):
        yield "; ".join(f"{name}: {figure}" for name, figure in figures.items())
    yield from scorer_sentences(suite)
