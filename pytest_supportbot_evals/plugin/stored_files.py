"""What the controller does to stored files once the rows have run: baselines and pruning."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .baselines import keep_baseline, ran_in_full
from .entry import SETTINGS
from .plan import Plan, PlannedSuite
from .suite import cassette_folder, cassette_name

if TYPE_CHECKING:
    from ..core.record import CaseResult


def keep_files(config: pytest.Config, plan: Plan, cases: list[CaseResult]) -> Iterator[str]:
    """Yields notes on what was done."""
    settings = config.stash[SETTINGS]
    by_suite: defaultdict[str, list[CaseResult]] = defaultdict(list)
    for case in cases:
        by_suite[case["test"]].append(case)
    for test, rows in by_suite.items():
        yield from keep_baseline(config, plan["suites"][test], rows)
        if settings.prune:
            yield from prune(settings.cassettes, plan["suites"][test], rows)


def prune(cassettes: Path, suite: PlannedSuite, cases: list[CaseResult]) -> Iterator[str]:
    """Delete a file only when it says itself that it is the recording of a row that is gone."""
    ids, whole = set(suite["ids"]), ran_in_full(suite, cases)
    in_use = {cassette_name(row_id, 0) for row_id in ids}
    if any((case["model"], case["variant"]) not in whole for case in cases):
        yield f"{suite['spec']['name']}: not pruned where it did not run in full, or had errors."
    for folder in sorted(cassette_folder(suite["folder"], *setup) for setup in whole):
        for path in sorted((cassettes / folder).glob("*.json")):
            if path.name not in in_use:
                with suppress(OSError, ValueError, LookupError, TypeError):
                    about = json.loads(path.read_bytes())
                    if about["test"] == suite["spec"]["test"] and about["id"] not in ids:
                        path.unlink()
                        yield f"Pruned row {about['id']}: deleted {folder}/{path.name}"
