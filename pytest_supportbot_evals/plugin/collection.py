"""Turning golden tests into items, and choosing which of them run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator
from typing import Any

import pytest

from ..core.errors import EvalError
from ..recording.run_context import RunContext
from .plan import Plan, describe, identity, in_shard, plan_digest
from .suite import ROW, Suite, SuiteRow, row_of

DRAFT = pytest.mark.skip(reason="draft row")


class Collection:
    def __init__(self, config: pytest.Config, context: RunContext) -> None:
        self.config, self.context, self.settings = config, context, context.settings
        self.plan: Plan = {"suites": {}, "rows": {}, "digest": None, "notes": []}
        self.selected: dict[Suite, pytest.Item] = {}  # each suite's first item

    def add_suite(self, metafunc: pytest.Metafunc, marker: pytest.Mark) -> None:
        try:
            suite = Suite(metafunc, marker, self.settings)
        except EvalError as problem:
            message = self.context.redactor.text(f"{metafunc.definition.nodeid}: {problem}")
            raise pytest.Collector.CollectError(message) from None
        rows = suite.rows(self.context.redactor)
        metafunc.fixturenames.append(ROW)
        metafunc.parametrize(
            ROW,
            [pytest.param(row, marks=DRAFT if "draft" in row.case.tags else ()) for row in rows],
            ids=[row.label for row in rows],
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        refuse_equal_names(items)
        if self.config.option.keyword:
            for item in items:
                if row := row_of(item):
                    item.extra_keyword_matches.update((row.id, *row.case.tags))
        yield
        if self.settings.mode == "replay":
            live = self.deselect(items, lambda row: row.suite.marker.live)
            for name, count in Counter(row.suite.name for row in live).items():
                self.plan["notes"].append(
                    f"{name}: {count} live rows were deselected, as replay makes no calls. "
                    "Run them with --eval-mode=live."
                )
        if items and (shard := self.settings.shard):
            self.plan["digest"] = plan_digest(items)
            self.deselect(items, lambda row: not in_shard(row, *shard))

    def deselect(
        self, items: list[pytest.Item], unwanted: Callable[[SuiteRow], bool]
    ) -> list[SuiteRow]:
        dropped = {item: row for item in items if (row := row_of(item)) and unwanted(row)}
        if dropped:
            items[:] = [item for item in items if item not in dropped]
            self.config.hook.pytest_deselected(items=list(dropped))
        return list(dropped.values())

    def finish(self, items: list[pytest.Item]) -> None:
        for item in items:
            if row := row_of(item):
                self.plan["rows"][item.nodeid] = identity(item, row)
                self.selected.setdefault(row.suite, item)
        self.plan["suites"] = {suite.test: describe(suite, self.config) for suite in self.selected}


def refuse_equal_names(items: list[Any]) -> None:
    """Variant `a` with row `b-c` reads as variant `a-b` with row `c`, and one result is lost."""
    first: dict[str, Any] = {}
    for item in filter(row_of, items):
        if first.setdefault(item.nodeid, item).callspec.indices != item.callspec.indices:
            raise pytest.UsageError(
                f"Two cases are both named {item.nodeid}. Rename one of their rows or variants."
            )
