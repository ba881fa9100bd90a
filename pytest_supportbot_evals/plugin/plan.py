"""What collection found, as plain data that can cross from an xdist worker to the controller."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import pytest

from ..core.files import digest
from .suite import Suite, SuiteRow, row_of, setup_of

if TYPE_CHECKING:
    from ..core.record import SuiteSpec


class PlannedSuite(TypedDict):
    spec: SuiteSpec
    ids: list[str]  # of the whole dataset, whatever is selected
    folder: str  # of its cassettes
    live: bool
    baseline: str | None  # the file, relative to the root dir


class Plan(TypedDict):
    suites: dict[str, PlannedSuite]
    rows: dict[str, dict[str, Any]]  # who each selected item is, by node id and in order
    digest: str | None  # of the rows before they were split into shards
    notes: list[str]
    vanished: dict[str, str]  # why each suite that should have run did not, by node id


def identity(item: pytest.Item, row: SuiteRow) -> dict[str, Any]:
    model, variant = setup_of(item, row)
    who = {
        "suite": row.suite.name,
        "test": row.suite.test,
        "id": row.id,
        "model": model,
        "variant": variant,
        "repeat": row.repeat,
        "nodeid": item.nodeid,
        "line": row.case.line,
        "digest": row.case.digest,
    }
    accepted = row.suite.baseline and row.suite.baseline.accepted(who)
    return who | {"baseline": None if accepted is None else "miss" if accepted else "pass"}


def describe(suite: Suite, config: pytest.Config, selected: set[str]) -> PlannedSuite:
    baseline, unselected = suite.baseline, len(suite.ids) - len(selected)
    by_name = getattr(config.option, "lf", False) or any("[" in arg for arg in config.args)
    return {
        "spec": {
            "name": suite.name,
            "test": suite.test,
            "dataset": suite.dataset,
            "min_pass_rate": suite.marker.min_pass_rate,
            "floors": suite.marker.floors,
            "max_error_rate": suite.max_error_rate,
            "baseline": suite.marker.baseline,
            "unselected_rows": unselected,
            "picked": bool(unselected) and (by_name or len(selected) == 1),
        },
        "ids": suite.ids,
        "folder": suite.folder,
        "live": suite.marker.live,
        "baseline": os.path.relpath(baseline.path, config.rootpath) if baseline else None,
    }


def in_shard(row: SuiteRow, index: int, count: int) -> bool:
    """By the row alone, so that its models, variants and repeats stay together."""
    return int(digest(f"{row.suite.test}::{row.id}"), 16) % count == index - 1


def plan_digest(items: Sequence[pytest.Item]) -> str:
    rows = ((item.nodeid, row) for item in items if (row := row_of(item)))
    listed = sorted((nodeid, row.case.digest, row.suite.judges) for nodeid, row in rows)
    return digest(json.dumps(listed), 16)
