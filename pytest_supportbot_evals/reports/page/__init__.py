"""The HTML report: one file that needs no network.

The first screen is plain HTML. The views below it are drawn by the scripts in `assets/` from
figures that are computed and worded here, so that the page cannot disagree with other outputs.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict
from urllib.parse import quote_plus

from jinja2 import Environment, StrictUndefined

from .comparisons import against_base, compare_view
from .first_screen import first_screen
from .judges import judge_view
from .names import Names
from .rows import encode, page_rows
from .tables import breakdowns

if TYPE_CHECKING:
    from ...core.record import RunRecord

ASSETS = Path(__file__).with_name("assets")
STYLES = ("base", "overview", "views", "row")
SCRIPTS = ("dom", "state", "diff", "trace", "row", "evals", "compare", "judge", "main")


class PytestParts(TypedDict):
    """What pytest-html inbox. All but the title is HTML, by its own contract."""

    title: str | None
    summary: list[str]
    header: list[str]
    tests: list[dict[str, Any]]
    css: str


NO_PARTS: PytestParts = {"title": None, "summary": [], "header": [], "tests": [], "css": ""}


def render_page(
    record: RunRecord, base: RunRecord | None = None, parts: PytestParts = NO_PARTS
) -> str:
    names = Names(record)
    rows, shared = page_rows(record)
    views = {
        **shared,
        "run": f"{record['started']} {record['commit']}",
        "suites": names.for_scripts(),
        "breakdowns": breakdowns(names),
        "compare": compare_view(record, names),
        "base": against_base(record, base, names) if base else None,
        "judge": judge_view(names),
    }
    environment = Environment(autoescape=True, undefined=StrictUndefined, optimized=False)
    page = environment.from_string(_asset("page.html")).render(
        first_screen(record, names),
        title=parts["title"] or "Eval report",
        parts=parts,
        styles="".join(_asset(f"{name}.css") for name in STYLES),
        scripts="\n".join(_asset(f"{name}.js") for name in SCRIPTS),
        views=encode(views),
        rows=rows,
    )
    return _without_home(page)


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _without_home(page: str) -> str:
    """Tracebacks name the user's home folder, and the page is made to be passed on."""
    home = Path.home()
    if home.name:
        for spelling in map(
            re.escape, {str(home), json.dumps(str(home))[1:-1], quote_plus(str(home))}
        ):
            starts_a_path = rf"(?:(?<![\w.]{spelling})|(?<=\\[nt]{spelling}))"
            page = re.sub(rf"{spelling}{starts_a_path}(?![\w-])", "~", page)
    return page
