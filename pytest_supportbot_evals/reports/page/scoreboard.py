"""Each suite's pass rate on each model and variant, as plain HTML."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.wording import count_text, counted, interval_text, one_line, percent, seconds_text
from ..overview import paying_roles
from ..suite_text import short_cost
from .markup import Html, tag

if TYPE_CHECKING:
    from ...core.record import Rate, SuiteResult
    from .names import Names

HINT = (
    "The dot is the pass rate. The band is its 95% interval: the fewer the rows, the wider it is."
)
COLUMNS = {"Model, variant": 1, "Passed": 1, "Pass rate": 2, "Cost": 1, "Median latency": 1}


def scoreboard(names: Names) -> Html:
    head = tag("thead", tag("tr", (tag("th", name, colspan=n) for name, n in COLUMNS.items())))
    groups = (
        tag(
            "tbody",
            tag("tr.group", tag("th", one_line(group), colspan=6, scope="rowgroup")),
            (_lines(suite, names) for suite in suites),
        )
        for group, suites in names.groups.items()
    )
    table = tag("div.card", tag("table.scoreboard", head, groups))
    return tag("section", tag("h2", "Scoreboard"), tag("p.hint", HINT), table, id="scoreboard")


def _lines(suite: SuiteResult, names: Names) -> list[Html]:
    name = tag("a", names.setup(suite), href=names.rows_link(suite))
    counts = {kind: len(ids) for kind, ids in _row_lists(suite).items()} | {
        "skipped": suite["skipped"]
    }
    flags = [_pill("error", counted(suite["errors"], "error"))] if suite["errors"] else []
    flags += [_pill(kind, f"{count:,} {kind}") for kind, count in counts.items() if count]
    helpers = [role for role in paying_roles(suite) if role != "application"]
    cost = [
        short_cost(suite),
        *([" ", tag("small", f"+ {short_cost(suite, r)} {r}")] for r in helpers),
    ]
    own = tag(
        "tr",
        _rate(suite, [name, flags], suite["min_pass_rate"]),
        tag("td", cost),
        tag("td", seconds_text(suite["latency_p50"])),
    )
    checks = [
        tag("tr.check", _rate(rate, tag("a", one_line(check), href=href), rate["floor"]))
        for check, rate in suite["checks"].items()
        for href in [names.rows_link(suite, check=check)]
    ]
    return [own, *checks]


def _row_lists(suite: SuiteResult) -> dict[str, list[str]]:
    return {"broken": suite["broken"], "fixed": suite["fixed"], "flaky": suite["flaky"]}


def _rate(rate: Rate | SuiteResult, name: object, floor: float | None) -> list[Html]:
    share, (low, high) = rate["pass_rate"], rate["interval"] or (0, 0)
    floor_flag = Html()
    if floor is not None:
        is_below = share is not None and share < floor
        floor_flag = _pill(
            "broken" if is_below else "floor",
            f"{'below' if is_below else 'floor'} {percent(floor)}",
        )
    meter = tag("span.meter", style=f"--rate:{share or 0:.4f};--low:{low:.4f};--high:{high:.4f}")
    return [
        tag("th", name, floor_flag, scope="row"),
        tag("td", count_text(rate)),
        tag("td", tag("b", percent(share)), " ", tag("small", interval_text(rate["interval"]))),
        tag("td", share is not None and meter),
    ]


def _pill(tone: str, text: str) -> Html:
    return Html(" " + tag(f"span.pill.{tone}", text))
