"""Whether it passed, why, and what it cost, for a reader who has never seen pytest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.statistics import share
from ...core.usage import Spend
from ...core.wording import cost_note, count_text, counted, money, one_line, percent
from .. import overview
from ..changes_text import kind_counts
from .causes import causes
from .home import without_home
from .markup import Html, joined, tag
from .names import link

if TYPE_CHECKING:
    from ...core.changes import ChangeKind, Changes
    from ...core.record import RunRecord
    from ..verdict import Verdict
    from .names import Names

CHANGE_TILES: dict[ChangeKind, tuple[str, str]] = {
    "broken": ("Broken", "passed before"),
    "fixed": ("Fixed", "did not pass before"),
    "changed": ("Changed", "same outcome, new answer"),
}


def first_screen(record: RunRecord, verdict: Verdict, names: Names, *, has_tests: bool) -> Html:
    heading = tag("h1", verdict.word, verdict.qualifier and tag("small", verdict.qualifier))
    hero = tag(
        f"section.hero.{verdict.tone}",
        tag("div.verdict", heading, verdict.explanation and tag("p", verdict.explanation)),
        tag("div.highlights", causes(record, verdict, names, has_tests=has_tests)),
        tag("dl.tiles", _tiles(record)),
        aria_label="Verdict",
    )
    facts = [
        tag("span", tag("b", name), " ", one_line(fact, 400))
        for name, fact in overview.provenance(record).items()
    ]
    notes = [tag("li", one_line(without_home(note), 1000)) for note in record["notes"]]
    summary = tag("summary", f"Notes on this run ({len(notes)})")
    return joined(
        [
            hero,
            tag("p.facts", facts, tag("span", overview.spending(record))),
            notes and tag("details.notes", summary, tag("ul", notes)),
        ]
    )


def _tiles(record: RunRecord) -> list[Html]:
    totals, changes = record["totals"], record.get("changes")
    skipped = f", {totals['skipped']:,} skipped" if totals["skipped"] else ""
    rate = percent(share(totals["passed"], totals["cases"]))
    tiles = [_tile("Pass rate", rate, f"{count_text(totals)} cases{skipped}")]
    if changes:
        tiles += _change_tiles(changes)
    else:
        tolerated = overview.tolerated_misses(record)
        note = f"{totals['missed'] - tolerated:,} failing, {tolerated:,} tolerated"
        href = link(view="evals", outcome="miss")
        tiles.append(_count_tile("Missed", totals["missed"], note, href))
    if totals["errors"] or not changes:
        href = link(view="evals", outcome="error")
        tiles.append(_count_tile("Errors", totals["errors"], "no answer to grade", href))
    for role in dict.fromkeys(["application", *overview.paying_roles(totals)]):
        calls, cost, _ = Spend.of(totals, role)
        note = cost_note(totals, role) or counted(calls, "call")
        tiles.append(_tile(overview.COST_NAMES[role], money(cost), note))
    return tiles


def _change_tiles(changes: Changes) -> list[Html]:
    counts = kind_counts(changes)
    return [
        _count_tile(name, counts[kind], note, link(view="changes", at=f"rows-{kind}"), kind)
        for kind, (name, note) in CHANGE_TILES.items()
    ]


def _count_tile(name: str, count: int, note: str, href: str, tone: str = "plain") -> Html:
    return _tile(name, tag(f"a.{tone}", f"{count:,}", href=href) if count else "0", note)


def _tile(name: str, figure: str, note: str) -> Html:
    return tag("div", tag("dt", name), tag("dd", tag("b", figure), " ", tag("small", note)))
