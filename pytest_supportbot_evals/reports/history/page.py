"""A history as one page, with no script and nothing to fetch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.wording import counted, percent
from ...results.history.timeline import FEWEST_FLIPS, Failure, History, Point, Series
from ..page.markup import Html, document, tag
from .wording import cause_text, heading, result_text, results_table, when

CSS = Path(__file__).with_name("history.css")
MOST_MARKS = 40
MOST_LINES = 2_000  # of each table
SHORT_TABLE = 25


def history_page(history: History) -> str:
    failures = history.failures()
    broke = [each for each in failures if each.cause == "broke"]
    others = [each for each in failures if each.cause != "broke"]
    flipping = [
        [each.row, history.label(each.series), str(each.flips), _marks(each.outcomes)]
        for each in history.flipping()
    ]
    lowest = min(result.rate for point in history.points for result in point.results.values())
    floor = min(math.floor(lowest * 10) / 10, 0.9)  # all charts share their axes
    body = tag(
        "main",
        tag("h1", "Eval history"),
        tag("p.hint", heading(history)),
        (tag("p.card.padded.note", note) for note in history.notes),
        tag("div.charts", (_card(history, series, floor) for series in history.by_series)),
        _failures(history, "Rows that broke and still fail", broke),
        _section(
            f"Rows that flipped {FEWEST_FLIPS} times or more",
            ["Row", "Suite", "Flips", "Latest outcomes (tall: failed)"],
            flipping,
        ),
        others and _failures(history, f"Rows that passed in none of these {history.unit}s", others),
        _section("Results", *results_table(history)),
    )
    return document("Eval history", body, css=CSS.read_text("utf-8"))


def _card(history: History, series: Series, floor: float) -> Html:
    results = history.by_series[series]
    (first_point, first), (last_point, last) = results[0], results[-1]
    moved = (last.rate - first.rate) * 100
    tone = "skipped" if abs(moved) < 0.05 else "pass" if moved > 0 else "fail"
    trend = "no change" if tone == "skipped" else f"{moved:+.1f} points overall"
    gone = last_point is not history.points[-1]
    return tag(
        "figure.card.padded",
        tag("figcaption", history.label(series), dir="auto"),
        tag(
            "p.latest",
            tag("b", percent(last.rate)),
            tag("small", f"{last.passed}/{last.cases}"),
            tag(f"span.pill.{tone}", trend, title=f"since {when(first_point)}"),
            gone and tag("span.pill.miss", f"absent after {last_point.label}"),
        ),
        _chart(history.points, series, floor),
    )


def _chart(points: Sequence[Point], series: Series, floor: float) -> Html:
    line, dots, pen = [], [], "M"
    for at, point in enumerate(points):
        if result := point.results.get(series):
            x = 100 * at / (len(points) - 1) if len(points) > 1 else 50
            place = f"{x:.2f},{100 * (1 - result.rate) / (1 - floor):.2f}"
            line.append(pen + place)
            tip = tag("title", f"{when(point)}: {result_text(result)}\n{point.subject}")
            dots.append(tag("path.dot", tip, d=f"M{place}h0"))
        pen = "L" if result else "M"
    plot = tag(
        "svg.dense" if len(points) > MOST_MARKS else "svg",
        tag("path.rules", d="M0,0H100M0,50H100M0,100H100"),
        tag("path.trend", d="".join(line)),
        dots,
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        aria_label="Pass rate over time. The table of results has the figures.",
    )
    rates = (tag("small", f"{rate:.0%}") for rate in (1, (1 + floor) / 2, floor))
    dates = (tag("small", point.date[:10]) for point in (points[0], points[-1]))
    return tag("div.chart", tag("div.rates", rates), plot, tag("div.dates", dates))


def _marks(outcomes: list[bool]) -> Html:
    shown = outcomes[-MOST_MARKS:]
    words = ["pass" if passed else "fail" for passed in shown]
    marks = (tag(f"i.{word}") for word in words)
    return tag("span.marks", marks, role="img", aria_label=", ".join(words))


def _failures(history: History, title: str, failures: list[Failure]) -> Html:
    lines = [[f.row, history.label(f.series), cause_text(f), f.reason] for f in failures]
    return _section(title, ["Row", "Suite", "Since", "Reason"], lines)


def _section(title: str, header: list[str], lines: Sequence[list[Any]]) -> Html:
    rest = lines[SHORT_TABLE:MOST_LINES]
    left_out = len(lines) - MOST_LINES
    return tag(
        "section",
        tag("h2", title, " ", tag("small", f"{len(lines):,}")),
        _table(header, lines[:SHORT_TABLE]) if lines else tag("p.hint", "None."),
        rest and tag("details", tag("summary", f"Show {len(rest):,} more"), _table(header, rest)),
        left_out > 0 and tag("p.hint", f"{counted(left_out, 'more line')}: see --json."),
    )


def _table(header: list[str], lines: Sequence[list[Any]]) -> Html:
    def row(name: str, *cells: Any) -> Html:
        labelled = zip(header[1:], cells, strict=True)
        others = (tag("td", tag("bdi", cell) if cell else "", data_label=h) for h, cell in labelled)
        return tag("tr", tag("th", tag("bdi", name), scope="row"), others)

    head = tag("thead", tag("tr", (tag("th", name) for name in header)))
    return tag("div.card.scroll", tag("table.wide", head, tag("tbody", (row(*n) for n in lines))))
