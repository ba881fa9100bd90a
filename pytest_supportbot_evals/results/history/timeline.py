"""Each suite's results at a series of points, and what they say about single rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from ...core.wording import setup_label

FEWEST_FLIPS = 3  # two are a bug and its fix


class Series(NamedTuple):
    """One suite on one model and variant."""

    source: str  # its baseline or its test, which tells suites of one name apart
    name: str
    model: str | None
    variant: str | None


class Result(NamedTuple):
    passed: int
    cases: int
    rows: Set[str]  # those that were graded
    failing: Mapping[str, str]  # row -> reason. With repeats, one miss is enough.

    @property
    def rate(self) -> float:
        return self.passed / self.cases

    def passes(self, row: str) -> bool | None:
        return row not in self.failing if row in self.rows else None


class Point(NamedTuple):
    """A commit that changed a baseline, or a run."""

    label: str
    commit: str | None
    date: str
    subject: str
    results: dict[Series, Result]


class Failure(NamedTuple):
    series: Series
    row: str
    reason: str
    # broke: it passed before `since`. added: it never passed. earlier: the history is cut there.
    cause: Literal["broke", "added", "earlier"]
    since: Point
    first_broke: Point | None  # differs from `since` if the row was fixed in between


class Flipping(NamedTuple):
    series: Series
    row: str
    outcomes: list[bool]
    flips: int


@dataclass
class History:
    points: list[Point]  # oldest first
    unit: Literal["commit", "run"]
    notes: list[str] = field(default_factory=list)
    is_cut: bool = False  # there were earlier points
    # Finds the commit on a branch, if a row broke at the point where that branch was merged.
    origin: Callable[[Point, Series, str], Point] = lambda point, series, row: point

    @cached_property
    def by_series(self) -> dict[Series, list[tuple[Point, Result]]]:
        found: dict[Series, list[tuple[Point, Result]]] = {}
        for point in self.points:
            for series, result in point.results.items():
                found.setdefault(series, []).append((point, result))
        return dict(sorted(found.items(), key=lambda item: self.label(item[0])))

    @cached_property
    def shared_names(self) -> set[str]:
        suites = sorted({(s.name, s.source) for point in self.points for s in point.results})
        return {name for (name, _), (other, _) in pairwise(suites) if name == other}

    def label(self, series: Series) -> str:
        name = series.source if series.name in self.shared_names else series.name
        setup = setup_label(series.model, series.variant)
        return f"{name} [{setup}]" if setup else name

    def failures(self) -> list[Failure]:
        """The rows that fail at the last point, the most recently broken first."""
        found = [
            self.failure(series, row, reason)
            for series, result in self.points[-1].results.items()
            for row, reason in result.failing.items()
        ]
        order = {id(point): at for at, point in enumerate(self.points)}
        found.sort(key=lambda each: (each.cause != "broke", -order[id(each.since)]))
        return [self.traced(each) if each.first_broke else each for each in found]

    def failure(self, series: Series, row: str, reason: str) -> Failure:
        outcomes = list(_outcomes(self.by_series[series], row))
        breaks = [point for (_, was), (point, now) in pairwise(outcomes) if was and not now]
        if breaks:
            return Failure(series, row, reason, "broke", breaks[-1], breaks[0])
        since = outcomes[0][0]
        return Failure(
            series,
            row,
            reason,
            "earlier" if self.is_cut and since is self.points[0] else "added",
            since,
            None,
        )

    def traced(self, failure: Failure) -> Failure:
        since, first = (
            self.origin(point or failure.since, failure.series, failure.row)
            for point in (failure.since, failure.first_broke)
        )
        return failure._replace(since=since, first_broke=first)

    def flipping(self) -> list[Flipping]:
        found = []
        for series, latest in self.points[-1].results.items():
            results = self.by_series[series]
            for row in sorted(latest.rows & {row for _, each in results for row in each.failing}):
                outcomes = [passed for _, passed in _outcomes(results, row)]
                flips = sum(was != now for was, now in pairwise(outcomes))
                if flips >= FEWEST_FLIPS:
                    found.append(Flipping(series, row, outcomes, flips))
        return sorted(found, key=lambda each: -each.flips)


def _outcomes(results: Sequence[tuple[Point, Result]], row: str) -> Iterator[tuple[Point, bool]]:
    return ((point, row not in each.failing) for point, each in results if row in each.rows)
