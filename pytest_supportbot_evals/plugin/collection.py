"""Turning golden tests into items, and choosing which of them run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from ..core.errors import EvalError
from ..recording.run_context import RunContext
from ..results.cases import suite_key
from ..results.gate import too_few_to_pair
from .plan import Plan, describe, identity, in_shard, plan_digest
from .suite import ROW, Suite, SuiteRow, row_of
from .vanished import VanishedSuite, vanished_suites

DRAFT = pytest.mark.skip(reason="draft row")


class Collection:
    def __init__(self, config: pytest.Config, context: RunContext) -> None:
        self.config, self.context, self.settings = config, context, context.settings
        self.plan: Plan = {"suites": {}, "rows": {}, "digest": None, "notes": [], "vanished": {}}
        self.selected: dict[Suite, pytest.Item] = {}  # each suite's first item
        self.baselines_found: set[Path] = set()
        self.baselines_in_use: set[Path] = set()
        self.skipped_modules: set[Path] = set()  # on import
        self.in_other_shards: list[pytest.Item] = []
        self.paired: set[tuple[str, str | None, str | None]] = set()  # by test, model and variant

    def add_suite(self, metafunc: pytest.Metafunc, marker: pytest.Mark) -> None:
        try:
            suite = Suite(metafunc, marker, self.settings)
        except EvalError as problem:
            message = self.context.redactor.text(f"{metafunc.definition.nodeid}: {problem}")
            raise pytest.Collector.CollectError(message) from None
        self.baselines_in_use.add(suite.baseline_path)
        rows = suite.rows(self.context.redactor)
        metafunc.fixturenames.append(ROW)
        metafunc.parametrize(
            ROW,
            [pytest.param(row, marks=DRAFT if "draft" in row.case.tags else ()) for row in rows],
            ids=[row.label for row in rows],
        )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped and report.nodeid.endswith(".py"):
            self.skipped_modules.add(self.config.rootpath / report.nodeid)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        refuse_rowless(items)
        if not session.testsfailed:  # a file that cannot be collected fails the run by itself
            unused = self.baselines_found - self.baselines_in_use
            items += vanished_suites(session, unused, self.skipped_modules)
        if self.config.option.keyword:
            for item in items:
                if row := row_of(item):
                    item.extra_keyword_matches.update((row.id, *row.case.tags))
        yield
        if self.settings.mode == "replay":
            live = self.deselect(items, lambda row: row.suite.marker.live)
            for name, count in Counter(row.suite.name for row in live.values()).items():
                self.plan["notes"].append(
                    f"{name}: cannot estimate {count} live rows, as they have no cassettes."
                    if self.settings.dry_run
                    else f"{name}: {count} live rows were deselected, as replay makes no calls. "
                    "Run them with --eval-mode=live."
                )
        if items and (shard := self.settings.shard):
            self.plan["digest"] = plan_digest(items)
            self.in_other_shards = list(self.deselect(items, lambda row: not in_shard(row, *shard)))

    def deselect(
        self, items: list[pytest.Item], unwanted: Callable[[SuiteRow], bool]
    ) -> dict[pytest.Item, SuiteRow]:
        dropped = {item: row for item in items if (row := row_of(item)) and unwanted(row)}
        if dropped:
            items[:] = [item for item in items if item not in dropped]
            self.config.hook.pytest_deselected(items=list(dropped))
        return dropped

    def finish(self, items: list[pytest.Item]) -> None:
        for item in items:
            if row := row_of(item):
                self.plan["rows"][item.nodeid] = identity(item, row)
                first = self.selected.setdefault(row.suite, item)
                # pytest would look up the test's source again for each row.
                path, line, name = first.location
                item.location = (path, line, name.removesuffix(first.name) + item.name)
            elif isinstance(item, VanishedSuite):
                self.plan["vanished"][item.nodeid] = item.message
        refuse_equal_names(items, self.plan["rows"])
        elsewhere = [identity(item, row) for item in self.in_other_shards if (row := row_of(item))]
        before_sharding = [*self.plan["rows"].values(), *elsewhere]
        ids: defaultdict[str, set[str]] = defaultdict(set)
        for who in before_sharding:
            ids[who["test"]].add(who["id"])
        for suite in self.selected:
            self.plan["suites"][suite.test] = describe(suite, self.config, ids[suite.test])
        if self.settings.gate == "paired":
            self.choose_paired(before_sharding)

    def choose_paired(self, rows: list[Any]) -> None:
        """The gate stays strict where the paired test could never fail."""
        passing = {suite_key(who): set[str]() for who in rows if who["baseline"]}
        for who in rows:
            if who["baseline"] == "pass":
                passing[suite_key(who)].add(who["id"])
        self.paired = {key for key, ids in passing.items() if not too_few_to_pair(len(ids))}
        for test in dict.fromkeys(key[0] for key in passing if key not in self.paired):
            self.plan["notes"].append(
                f"{test}: the gate is strict, as the paired test needs five rows that pass in "
                "the baseline."
            )


def refuse_rowless(items: list[pytest.Item]) -> None:
    for item in items:
        if not row_of(item) and item.get_closest_marker("golden"):
            raise pytest.UsageError(
                f"{item.nodeid} would run with no rows. Put @pytest.mark.golden on a plain test "
                "function: not on a unittest.TestCase, and not from a hook."
            )


def refuse_equal_names(items: list[Any], rows: dict[str, Any]) -> None:
    """Variant `a` with row `b-c` reads as variant `a-b` with row `c`, and one result is lost."""
    first: dict[object, Any] = {}
    for item in filter(row_of, items):
        who = rows[item.nodeid]
        earlier = first.setdefault((suite_key(who), who["id"], who["repeat"]), item)
        if earlier.callspec.indices != item.callspec.indices:
            raise pytest.UsageError(
                f"Two cases are both named {item.nodeid}. Rename one of their rows or variants."
            )
