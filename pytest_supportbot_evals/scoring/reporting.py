"""How a scorer's evidence reaches the run record and the reports, which name no scorer.

A module of this folder takes part by setting `REPORTING`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, NamedTuple, cast

if TYPE_CHECKING:
    from ..core.record import CaseResult, Summaries
    from .panels import Panel

    Cases = list[CaseResult]  # of one suite on one model and variant, without the skipped ones


class Reporting(NamedTuple):
    """A panel for one score's evidence, a summary of each suite with its panels, or both."""

    evidence: str = ""  # the key in `Score.evidence`
    panel: Callable[[Any], Panel] | None = None
    summary: str = ""  # the suite's field in the run record
    summarise: Callable[[list[Cases]], Iterable[Any]] | None = None  # one result for each suite
    summary_panels: Callable[[Any], Iterable[Panel]] | None = None
    notes: Callable[[Cases], Iterable[str]] | None = None  # warnings, from all the cases of a test


def per_suite(summarise: Callable[[Cases], Any]) -> Callable[[list[Cases]], Iterable[Any]]:
    """For a summary that needs no other suite of the run."""
    return partial(map, summarise)


def evidence_in(cases: Iterable[CaseResult], key: str) -> Iterator[tuple[CaseResult, Any]]:
    return ((case, score.get(key)) for case in cases for score in case["scores"] if key in score)


def summaries(suites: list[Cases]) -> list[Summaries]:
    """The fields that the scorers add to each suite's result."""
    found = {each.summary: each.summarise(suites) for each in _scorers() if each.summarise}
    by_suite = zip(*found.values(), strict=True)
    return [cast("Summaries", dict(zip(found, values, strict=True))) for values in by_suite]


def notes_on(cases: Cases) -> list[str]:
    return [note for each in _scorers() if each.notes for note in each.notes(cases)]


def score_panels(score: Mapping[str, Any]) -> list[Panel]:
    return [
        each.panel(score[each.evidence])
        for each in _scorers()
        if each.panel and each.evidence in score
    ]


def suite_panels(suite: Mapping[str, Any]) -> list[Panel]:
    return [
        panel
        for each in _scorers()
        if each.summary_panels and suite.get(each.summary)
        for panel in each.summary_panels(suite[each.summary])
    ]


@cache
def _scorers() -> list[Reporting]:
    names = [module.name for module in iter_modules([str(Path(__file__).parent)])]
    modules = [import_module(f".{name}", __package__) for name in names]
    return [module.REPORTING for module in modules if hasattr(module, "REPORTING")]
