"""The scoreboard at the end of a pytest run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..core.wording import (
    cost_text,
    counted,
    interval_text,
    kappa_text,
    listed,
    mode_label,
    money,
    number_text,
    one_line,
    percent,
    rate_text,
    seconds_text,
    setup_label,
    verdict,
)
from .overview import spending, tally

if TYPE_CHECKING:
    from ..core.record import AgreementStats, RunRecord, SuiteResult

TOP_REASONS = 4
MOST_TAGS = 12


def print_scoreboard(terminal: Any, record: RunRecord) -> None:
    def say(text: str, **markup: bool) -> None:
        terminal.write_line(one_line(text, 2000), **markup)

    terminal.write_sep("=", f"evals: {mode_label(record['mode'])}", bold=True)
    by_test: defaultdict[str, list[SuiteResult]] = defaultdict(list)
    for suite in record["suites"]:
        by_test[suite["test"]].append(suite)
    names = [suites[0]["name"] for suites in by_test.values()]
    for test, suites in by_test.items():
        say(test if names.count(suites[0]["name"]) > 1 else suites[0]["name"], bold=True)
        labels = [setup_label(suite["model"], suite["variant"]) for suite in suites]
        for label, suite in zip(labels, suites, strict=True):
            say("  " + "  ".join(filter(None, [label.ljust(max(map(len, labels))), *row(suite)])))
            for line in details(suite):
                say(f"    {line}")
    if len(record["suites"]) > len(names):
        from .comparison_text import comparison_lines

        say("")
        for line in comparison_lines(record):
            say(line)
    say("")
    if record["shard"]:
        say("This is one shard: floors and the paired gate are left to `supportbot-evals merge`.")
    for note in record["notes"]:
        say(note, yellow=True)
    for problem in record["gate"]["problems"]:
        say(problem["message"], red=True)
    passed = record["gate"]["passed"]
    say(total_cost(record))
    say(f"Evals {verdict(record)}: {tally(record)}", bold=True, green=passed, red=not passed)


def row(suite: SuiteResult) -> Iterator[str]:
    yield rate_text(suite)
    if suite["errors"]:
        yield counted(suite["errors"], "error")
    if suite["skipped"]:
        yield f"{suite['skipped']} skipped"
    if suite["calls"]:
        yield f"cost {cost_text(suite)}"
    if suite["judge_calls"]:
        yield f"judge {cost_text(suite, 'judge')}"
    if suite["latency_p50"] is not None:
        yield f"p50 {seconds_text(suite['latency_p50'])}, p90 {seconds_text(suite['latency_p90'])}"


def details(suite: SuiteResult) -> Iterator[str]:
    for prefix, reasons in (("", suite["reasons"]), ("error: ", suite["error_reasons"])):
        counts = list(reasons.items())
        yield from (
            f"{n:>4}  {prefix}{one_line(reason, 120)}" for reason, n in counts[:TOP_REASONS]
        )
        if rest := counts[TOP_REASONS:]:
            yield f"{sum(n for _, n in rest):>4}  for {counted(len(rest), 'other reason')}"
    for change, ids in (("broken", suite["broken"]), ("fixed", suite["fixed"])):
        if ids:
            yield f"{len(ids)} {change} since the baseline: {listed(ids)}"
    if (k := len(suite["pass_hat_k"])) > 1:
        every, some = percent(suite["pass_hat_k"][-1]), percent(suite["pass_at_k"][-1])
        yield f"pass^{k} {every}, pass@{k} {some}"
    if suite["flaky"]:
        yield f"{len(suite['flaky'])} flaky: {listed(suite['flaky'])}"
    if tags := list(suite["tags"].items())[:MOST_TAGS]:
        yield "by tag: " + ", ".join(f"{tag} {r['passed']}/{r['cases']}" for tag, r in tags)
    if suite["metrics"]:
        values = (f"{name} {number_text(m['value'])}" for name, m in suite["metrics"].items())
        per_row = money(suite["cost_per_correct"])
        yield f"metrics: {', '.join(values)}, cost per correct row {per_row}"
    for name, brier in suite["brier"].items():
        yield f"Brier {name}: {brier['brier']:.3f} (base rate {brier['base_rate_brier']:.3f})"
    yield from judge_details(suite)


def judge_details(suite: SuiteResult) -> Iterator[str]:
    if calibration := suite["calibration"]:
        jurors = calibration["jurors"] if len(calibration["jurors"]) > 1 else []
        yield f"{'jury' if jurors else 'judge'}: {agreement(calibration)}"
        yield from (f"{juror['model']}: {agreement(juror)}" for juror in jurors)
        if calibration["disputed"]:
            yield f"in dispute: {listed(calibration['disputed'])}"
        yield from calibration["notes"]
    for judged in suite["judged"][:TOP_REASONS]:
        line = f"judged {judged['passed']}/{judged['cases']} {percent(judged['pass_rate'])}"
        if judged["corrected_rate"] is None:
            yield f"{line}; not corrected: {judged['declined']}"
        else:
            interval = interval_text(judged["corrected_interval"])
            yield f"{line}; corrected for the judge {percent(judged['corrected_rate'])} {interval}"


def agreement(stats: AgreementStats) -> str:
    parts = [
        f"agreement {percent(stats['agreement'])} {interval_text(stats['agreement_interval'])}",
        f"TPR {percent(stats['tpr'])} {interval_text(stats['tpr_interval'])}",
        f"TNR {percent(stats['tnr'])} {interval_text(stats['tnr_interval'])}",
        f"kappa {kappa_text(stats)}",
    ]
    return ", ".join(part.strip() for part in parts)


def total_cost(record: RunRecord) -> str:
    totals = record["totals"]
    judge = f", and {cost_text(totals, 'judge')} for the judge" if totals["judge_calls"] else ""
    return f"Cost: {cost_text(totals)}{judge}. {spending(record)}"
