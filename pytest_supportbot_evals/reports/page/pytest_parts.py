"""What pytest-html gathered: the ordinary tests, and what the user's hooks added."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .home import without_home
from .markup import Html, tag


class OrdinaryTest(NamedTuple):
    cells: Sequence[str]
    failed: bool
    log: str
    extras: str


class PytestParts(NamedTuple):
    """All but the title is HTML, by pytest-html's own contract."""

    title: str = "Eval report"
    summary: Sequence[str] = ()
    header: Sequence[str] = ()
    tests: Sequence[OrdinaryTest] = ()
    css: str = ""


NO_PARTS = PytestParts()


def other_tests(parts: PytestParts) -> Html:
    if not parts.tests:
        return Html()
    failed_first = sorted(parts.tests, key=lambda test: not test.failed)
    table = tag("table", tag("thead", tag("tr", map(Html, parts.header))), map(_test, failed_first))
    heading = tag("h2", "Other tests of this run")
    return Html(without_home(tag("section", heading, tag("div.card.scroll", table), id="tests")))


def _test(test: OrdinaryTest) -> Html:
    body = [tag("summary", "Output"), Html(test.extras), tag("pre", Html(test.log))]
    output = tag("td", tag("details", body, open=test.failed), colspan=len(test.cells))
    return tag("tbody", tag("tr", map(Html, test.cells)), tag("tr", output))
