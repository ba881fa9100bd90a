"""The few sentences that open a report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..core.usage import FIELDS, Spend
from ..core.wording import cost_text, count_text, counted, listed, money, percent

if TYPE_CHECKING:
    from ..core.record import Role, RunRecord, Usage

MODE_LABELS = {
    "replay": "REPLAY",
    "record": "RECORD (live where not cached)",
    "rerecord": "RERECORD (live)",
    "live": "LIVE",
}
COST_NAMES: dict[Role, str] = {
    "application": "Cost",
    "judge": "Judge's cost",
    "customer": "Simulated customer's cost",
}


def mode_label(record: RunRecord) -> str:
    is_demo = record["demo"] and record["mode"] == "replay"
    return "DEMO MODE (cached)" if is_demo else MODE_LABELS[record["mode"]]


def tally(record: RunRecord) -> str:
    """As in "14/20 cases passed (70.0%), 2 missed (1 tolerated), 4 errors"."""
    totals = record["totals"]
    rate = totals["passed"] / totals["cases"] if totals["cases"] else None
    parts = [f"{count_text(totals)} cases passed ({percent(rate)})"]
    if totals["missed"]:
        parts.append(f"{totals['missed']:,} missed ({tolerated_misses(record):,} tolerated)")
    if totals["errors"]:
        parts.append(counted(totals["errors"], "error"))
    if totals["skipped"]:
        parts.append(f"{totals['skipped']:,} skipped")
    return ", ".join(parts)


def tolerated_misses(record: RunRecord) -> int:
    return sum(case["tolerated"] and case["outcome"] == "miss" for case in record["cases"])


def paying_roles(usage: Any) -> list[Role]:
    return [role for role, (calls, _, _) in FIELDS.items() if usage[calls]]


def costs(usage: Usage) -> dict[str, str]:
    """The cost of each role that called a model, by the name that reports give it."""
    return {COST_NAMES[role]: cost_text(usage, role) for role in paying_roles(usage)}


def spending(record: RunRecord) -> str:
    """In money, and in changes to other services."""
    if not (writes := record.get("writes")):
        return _money_spent(record)
    each = listed([f"{count:,} x {request}" for request, count in writes.items()])
    sent = f"It sent {counted(sum(writes.values()), 'write')} to other services: {each}."
    advice = " To send none, list them in eval_frozen." * (record["mode"] in ("live", "rerecord"))
    return f"{_money_spent(record)} {sent}{advice}"


def _money_spent(record: RunRecord) -> str:
    spent, totals, replayed = record["spent"], record["totals"], record["mode"] == "replay"
    opening = "Costs are as recorded. " * replayed
    if uncounted := record.get("uncounted"):
        named = listed(uncounted, 8)
        if not spent:
            return f"{opening}What this run spent is unknown, because of {named}."
        return f"{opening}This run spent {money(spent)}, not counting {named}."
    if replayed and not spent:
        return "Costs are as recorded: this run spent nothing."
    if replayed or not any(Spend.of(totals, role).unpriced for role in FIELDS):
        return f"{opening}This run spent {money(spent)}."
    if not spent:
        return "What this run spent is unknown."
    return f"The priced calls of this run spent {money(spent)}."


def provenance(record: RunRecord) -> dict[str, str]:
    """What ran, and when. Facts that a run does not have are left out."""
    cases = record["cases"]
    models = [suite["model"] for suite in record["suites"]]
    models += [model for case in cases for model in case.get("called_models", ())]
    judges = [
        judge for suite in record["suites"] for each in suite["judged"] for judge in each["jury"]
    ]
    for suite in record["suites"]:
        judges += suite["calibration"]["jury"] if suite["calibration"] else []
    dates = sorted({case["recorded_on"] for case in cases if case["recorded_on"]})
    shard = record["shard"]
    facts = {
        "Models": ", ".join(dict.fromkeys(filter(None, models))),
        "Judges": ", ".join(dict.fromkeys(judges)),
        "Recorded": " to ".join(dict.fromkeys(dates[:1] + dates[-1:])),
        "Run": f"{record['started'][:16].replace('T', ' ')} UTC",
        "Commit": (record["commit"] or "")[:12],
        "Shard": f"{shard['index']}/{shard['count']}, floors left to merge" if shard else "",
    }
    return {name: value for name, value in facts.items() if value}
