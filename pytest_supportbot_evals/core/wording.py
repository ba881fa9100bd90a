"""The words and figures that every output shares, so that no two put one fact differently."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .statistics import SIGNIFICANCE
from .usage import Spend

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .record import (
        AgreementStats,
        Counts,
        Interval,
        Rate,
        Role,
        SuiteResult,
        Usage,
    )

CUT_MARK = "…"
RUNNER_COMMAND = re.compile(r"^ *::|##\[")
COST_SOURCES = {
    "provider": "provider's figure",
    "assumed": "assumed prices",
    "table": "price table",
}


def setup_label(model: str | None, variant: str | None) -> str:
    """What sets one result of a suite apart from another: "gpt-4o-mini, v2"."""
    return ", ".join(part for part in (model, variant) if part)


def suite_label(suite: SuiteResult) -> str:
    setup = setup_label(suite["model"], suite["variant"])
    return f"{suite['name']} [{setup}]" if setup else suite["name"]


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def points(rate: float) -> str:
    """A rate out of 100. Only all is 100.0, and only none is 0.0."""
    return f"{min(max(rate * 100, 0.1), 99.9) if 0 < rate < 1 else rate * 100:.1f}"


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{points(rate)}%"


def interval_text(interval: Interval | None) -> str:
    return f"[{interval[0] * 100:.1f}, {interval[1] * 100:.1f}]" if interval else ""


def count_text(counts: Counts | Rate) -> str:
    return f"{counts['passed']}/{counts['cases']}"


def rate_text(suite: SuiteResult | Rate) -> str:
    """The count, the rate and its 95% interval: "45/50 90.0% [78.6, 95.7]"."""
    rate = percent(suite["pass_rate"])
    return f"{count_text(suite)} {rate} {interval_text(suite['interval'])}".rstrip()


def money(amount: float | None) -> str:
    """Cents from a dollar up, and three significant digits below it."""
    if amount is None:
        return "unknown"
    if amount == 0:
        return "$0"
    first_digit = int(f"{amount:.2e}".partition("e")[2])
    whole, _, fraction = f"{amount:,.{max(2, 2 - first_digit)}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def cost_note(usage: Usage, role: Role = "application") -> str:
    """Whether a cost is partial, and where its prices came from."""
    _, cost, unpriced = Spend.of(usage, role)
    notes = []
    if unpriced and cost is not None:
        notes.append(f"partial: {counted(unpriced, 'call')} unpriced")
    if cost and usage["cost_sources"]:
        notes.append(" and ".join(COST_SOURCES[source] for source in usage["cost_sources"]))
    return "; ".join(notes)


def cost_text(usage: Usage, role: Role = "application") -> str:
    """As in "$0.006 (assumed prices)", "$0.01 (partial: 2 calls unpriced; ...)" or "unknown"."""
    amount = money(Spend.of(usage, role).cost)
    note = cost_note(usage, role)
    return f"{amount} ({note})" if note else amount


def seconds_text(value: float | None) -> str:
    if value is None:
        return "n/a"
    if value < 0.9995:
        return f"{value * 1000:.0f} ms"
    return f"{value:.2f} s" if value < 10 else f"{value:,.1f} s"


def number_text(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 1000 else f"{value:.3g}"


def kappa_text(stats: AgreementStats) -> str:
    kappa, bounds = stats["kappa"], stats["kappa_interval"]
    if kappa is None:
        return "n/a"
    return f"{kappa:.2f} [{bounds[0]:.2f}, {bounds[1]:.2f}]" if bounds else f"{kappa:.2f}"


def p_text(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    # Rounding must not carry a value to the other side of the threshold.
    digits = 4 if abs(p_value - SIGNIFICANCE) < 0.005 else 3 if p_value < 0.01 else 2
    return f"p = {p_value:.{digits}f}"


def listed(ids: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(ids) - most:,} more" if len(ids) > most else ""
    return ", ".join(one_line(each, 80) for each in ids[:most]) + rest


def one_line(text: str, limit: int = 200) -> str:
    """At most `limit` characters, none of which can move a cursor or command a CI runner."""
    shown = text[: limit + 1]
    if not shown.isprintable():
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    shown = RUNNER_COMMAND.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", shown)
    return shown if len(shown) <= limit else shown[: limit - 1] + CUT_MARK
