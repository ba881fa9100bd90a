"""What the controller does to stored files before and after the rows run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import pytest

from ..core.errors import EvalError
from ..recording.store.folder import CassetteFolder
from ..results.cases import cases_by_test
from .baselines import keep_baseline
from .entry import SETTINGS
from .options import on_command_line, refuse_moved_root
from .plan import Plan
from .pruning import prune_folder, prune_rows

if TYPE_CHECKING:
    from ..core.record import CaseResult
    from ..core.settings import Settings


def keep_files(config: pytest.Config, plan: Plan, cases: list[CaseResult]) -> Iterator[str]:
    """Yields notes on what was done, and then raises an EvalError for what could not be."""
    settings, problems = config.stash[SETTINGS], []
    for test, rows in cases_by_test(cases).items():
        try:
            yield from keep_baseline(config, plan["suites"][test], rows)
        except EvalError as problem:
            problems.append(str(problem))
        if settings.prune:
            yield from prune_rows(settings.cassettes, plan["suites"][test], rows)
    if settings.prune:
        yield from prune_folder(config, plan, CassetteFolder(settings.cassettes))
    if problems:
        raise EvalError(" ".join(problems))


def remove_outputs_at_start(config: pytest.Config, settings: Settings) -> None:
    """A run may end before it has found a suite. A record that is its base is read first."""
    refuse_moved_root(config)  # which it tells by a file that is about to go
    only_lists = any(on_command_line(config, name) for name in ("collectonly", "setuponly", "help"))
    is_base = settings.base and settings.json and settings.base.resolve() == settings.json.resolve()
    if not (only_lists or is_base):
        remove_earlier_outputs(settings)


def remove_earlier_outputs(settings: Settings) -> None:
    """If this run is killed, the last run's files must not pass for its own."""
    for path in (settings.json, settings.markdown):
        if path and path.is_file():
            with suppress(OSError):  # writing the new one will say what is wrong
                path.resolve().unlink()
