"""From the cases of a run to its totals and the figures of each suite."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import fsum

from ..core.record import (
    CaseResult,
    CheckResult,
    Counts,
    MetricResult,
    Rate,
    SuiteResult,
    SuiteSpec,
    Summaries,
    Totals,
)
from ..core.statistics import pass_at_k, pass_hat_k, percentile, rate_interval, share
from ..core.usage import Spend, add_usage
from ..scoring.reporting import summaries
from .cases import SuiteKey, distinct_reasons, newly_broken, row_ids, suite_key

MAX_TAGS = 200


def summarise(specs: list[SuiteSpec], cases: list[CaseResult]) -> tuple[Totals, list[SuiteResult]]:
    """One result for each test, model and variant, in the order of first appearance."""
    spec_of = {spec["test"]: spec for spec in specs}
    groups: defaultdict[SuiteKey, list[CaseResult]] = defaultdict(list)
    for case in cases:
        groups[suite_key(case)].append(case)
    scored = summaries([_ran(group) for group in groups.values()])
    suites = [
        _suite(spec_of[group[0]["test"]], group, fields)
        for group, fields in zip(groups.values(), scored, strict=True)
    ]
    return {**_counts(cases), **add_usage(cases)}, suites


def _ran(cases: list[CaseResult]) -> list[CaseResult]:
    return [case for case in cases if case["outcome"] != "skipped"]


def _counts(cases: list[CaseResult]) -> Counts:
    outcomes = Counter(case["outcome"] for case in cases)
    return {
        "cases": len(cases) - outcomes["skipped"],
        "passed": outcomes["pass"],
        "missed": outcomes["miss"],
        "errors": outcomes["error"],
        "skipped": outcomes["skipped"],
    }


def _suite(spec: SuiteSpec, group: list[CaseResult], scored: Summaries) -> SuiteResult:
    cases, counts, usage = _ran(group), _counts(group), add_usage(group)
    tries = Counter(case["id"] for case in cases)
    passes = Counter(case["id"] for case in cases if case["outcome"] == "pass")
    misses = [case for case in cases if case["outcome"] == "miss"]
    rows = [(passes.get(row, 0), count) for row, count in tries.items()]
    accepted = row_ids(case for case in cases if case["baseline"] == "miss")
    latencies = sorted(case["latency"] for case in cases if case["latency"] is not None)
    whole_cost = Spend.of(usage).whole_cost if usage["calls"] else None
    return {
        **spec,
        "model": group[0]["model"],
        "variant": group[0]["variant"],
        **counts,
        **usage,
        "rows": len(rows),
        "pass_rate": share(counts["passed"], len(cases)),
        "interval": rate_interval(counts["passed"], len(cases), len(rows)),
        "reasons": _reasons(misses),
        "error_reasons": _reasons(case for case in cases if case["outcome"] == "error"),
        "pass_hat_k": pass_hat_k(rows),
        "pass_at_k": pass_at_k(rows),
        "flaky": [row for row in row_ids(misses) if row in passes],
        "broken": row_ids(filter(newly_broken, cases)),
        "fixed": [row for row in accepted if passes[row] == tries[row]],
        "latency_p50": percentile(latencies, 0.5),
        "latency_p90": percentile(latencies, 0.9),
        "cost_per_correct": None if whole_cost is None else share(whole_cost, counts["passed"]),
        "tags": _tag_rates(cases),
        "checks": _checks(cases, spec["floors"]),
        "metrics": _metrics(cases),
        **scored,
    }


def _reasons(cases: Iterable[CaseResult]) -> dict[str, int]:
    counts = Counter(reason for case in cases for reason in distinct_reasons(case))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _tag_rates(cases: list[CaseResult]) -> dict[str, Rate]:
    tagged: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for case in cases:
        for tag in case["tags"]:
            tagged[tag].append(case)
    commonest = sorted(tagged, key=lambda tag: (-len(tagged[tag]), tag))[:MAX_TAGS]
    return {tag: _rate(_counts(tagged[tag])["passed"], tagged[tag]) for tag in commonest}


def _checks(cases: list[CaseResult], floors: dict[str, float]) -> dict[str, CheckResult]:
    checked: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for case in cases:
        for name in case.get("checks", ()):
            checked[name].append(case)
    errors = [case for case in cases if case["outcome"] == "error"]
    results: dict[str, CheckResult] = {}
    for name, rows in checked.items():
        unreached = [case for case in errors if name not in case.get("checks", ())]
        passed = sum(case["checks"][name] for case in rows)
        results[name] = {**_rate(passed, rows + unreached), "floor": floors.get(name)}
    return results


def _rate(passed: int, cases: list[CaseResult]) -> Rate:
    return {
        "passed": passed,
        "cases": len(cases),
        "pass_rate": passed / len(cases),
        "interval": rate_interval(passed, len(cases), len(row_ids(cases))),
    }


def _metrics(cases: list[CaseResult]) -> dict[str, MetricResult]:
    values: defaultdict[str, list[float]] = defaultdict(list)
    kinds = {}
    for case in cases:
        for name, metric in case.get("metrics", {}).items():
            values[name].append(metric["value"])
            kinds[name] = metric["summary"]
    results: dict[str, MetricResult] = {}
    for name, summary in kinds.items():
        total, count = fsum(values[name]), len(values[name])
        figures = {"mean": total / count, "sum": total, "p90": percentile(values[name], 0.9)}
        results[name] = {
            "value": figures[summary] or 0.0,
            "summary": summary,
            "mean": total / count,
            "sum": total,
            "count": count,
        }
    return results
