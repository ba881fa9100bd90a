"""The HTML report: one file that needs no network.

The first screen is plain HTML. The views below it are drawn by the scripts in `assets/` from
figures that are computed and worded here, so that the page cannot disagree with other outputs.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..changes_text import KIND_TITLES
from ..overview import mode_label
from ..verdict import verdict_on
from .comparisons import changes_view, compare_view
from .first_screen import first_screen
from .home import without_home
from .markup import Html, asset, document, tag
from .names import Names
from .pytest_parts import NO_PARTS, PytestParts, other_tests
from .rows import page_rows
from .scoreboard import scoreboard
from .sizes import encode
from .tables import suite_views

if TYPE_CHECKING:
    from ...core.record import RunRecord

STYLES = ("base", "overview", "views", "row", "print")
# In the order in which they need each other.
SCRIPTS = (
    *("dom", "values", "tables", "data", "controls"),
    *("row", "trace", "evals", "changes", "compare", "judge", "marks", "main"),
)
ROWS_GO_HERE = "<!-- rows -->"
NO_SCRIPT = "The rows, comparisons and traces need JavaScript."


def render_page(record: RunRecord, parts: PytestParts = NO_PARTS) -> str:
    return "".join(page_pieces(record, parts))


def page_pieces(record: RunRecord, parts: PytestParts = NO_PARTS) -> Iterator[str]:
    """The rows come one at a time, so that a large page is never held whole."""
    names, verdict = Names(record), verdict_on(record)
    rows, shared = page_rows(record)
    views = {
        **shared,
        **suite_views(names),
        "suites": names.for_scripts(),
        "kinds": KIND_TITLES,
        "compare": compare_view(record, names),
        "changes": changes_view(record, names),
        "rerun": {
            "launcher": record["launcher"],
            "options": without_home(shlex.join(record["rerun_options"])),
            "folder": "" if record["folder"].split("/")[0] in (".", "..") else record["folder"],
        },
    }
    tabs = ["Changes"] * ("changes" in record) + ["Evals", "Compare", "Judge", "Trace"]
    page = document(
        f"{verdict.word}{verdict.qualifier}: {parts.title}",
        tag(
            "header.top",
            tag("span.brand", parts.title),
            tag("span.badge", mode_label(record)),
            tag("button", "◐", id="theme", aria_label="Switch between light and dark"),
        ),
        tag(
            "main",
            first_screen(record, verdict, names, has_tests=bool(parts.tests)),
            map(Html, parts.summary),
            tag("div", id="tabs-top"),
            tag("nav", (tag("a", tab, href=f"#view={tab.lower()}") for tab in tabs)),
            scoreboard(names),
            tag("div", tag("noscript", tag("p.empty", NO_SCRIPT)), id="view", tabindex=-1),
            other_tests(parts),
        ),
        tag("dialog", id="row", aria_labelledby="row-title"),
        tag("script", Html(encode(views)), type="application/json", id="views"),
        tag("script", Html(ROWS_GO_HERE), type="application/json", id="rows"),
        tag("script", (Html(asset(f"{name}.js")) for name in SCRIPTS), type="module"),
        styles=STYLES,
        css=parts.css,
    )
    before, _, after = page.rpartition(ROWS_GO_HERE)
    yield f"{before}["
    yield from (f",{row}" if place else row for place, row in enumerate(rows))
    yield f"]{after}"
