"""Keeping each baseline in step with the run, once its rows have ended."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from ..core.errors import EvalError
from ..core.wording import counted, listed
from ..results.baseline import Baseline, ModelVariant, Runs, accepted_in
from ..results.cases import cases_by_test, row_ids
from .entry import SETTINGS
from .options import baseline_update
from .plan import PlannedSuite

if TYPE_CHECKING:
    from ..core.record import CaseResult, Problem


def ran_in_full(suite: PlannedSuite, cases: list[CaseResult]) -> set[ModelVariant]:
    ran: defaultdict[ModelVariant, set[str]] = defaultdict(set)
    for case in cases:
        if case["outcome"] != "error":
            ran[case["model"], case["variant"]].add(case["id"])
    return {setup for setup, ids in ran.items() if ids.issuperset(suite["ids"])}


def keep_baseline(
    config: pytest.Config, suite: PlannedSuite, cases: list[CaseResult]
) -> Iterator[str]:
    """Update the baseline if that was asked for, and say what the user should know of it."""
    if not (path := suite["baseline"]):
        return
    baseline, name = Baseline(config.rootpath / path), suite["spec"]["name"]
    setups = {(case["model"], case["variant"]) for case in cases}
    if removed := baseline.removed(setups, suite["ids"]):
        rows = counted(len(removed), "row")
        yield f"{name}: {rows} removed since the baseline: {listed(removed)}"
    if update := baseline_update(config):
        whole, sides = ran_in_full(suite, cases), baseline.sides
        if baseline.update(cases, whole, set(suite["ids"]), only_new=update == "new"):
            yield f"{name}: baseline {'mended' if sides else 'updated'} in {path}"
        if sides and (new := _new_misses(baseline, sides, cases)):
            yield f"{name}: accepted {counted(len(new), 'miss', 'misses')} that neither side had:"
            yield from new
    elif baseline.sides:
        raise EvalError(
            f"The baseline {path} has a merge conflict. Run `pytest --snapshot-update` to fix it."
        )
    elif _is_recording(config, suite) and (fixed := _fixed(cases)):
        baseline.drop_fixed(fixed)
        yield f"{name}: fixed misses were taken out of {path}: {listed(row_ids(fixed))}"
    elif not baseline.runs and any(case["outcome"] in ("pass", "miss") for case in cases):
        yield f"{name}: there is no baseline yet. Accept this run with --snapshot-update."


def stale_baselines(config: pytest.Config, cases: list[CaseResult]) -> Iterator[Problem]:
    """While the baseline accepts a miss that is fixed, the bug could return unnoticed."""
    if config.stash[SETTINGS].mode != "replay" or baseline_update(config) == "all":
        return
    for test, fixed in cases_by_test(_fixed(cases)).items():
        ids = listed(row_ids(fixed))
        yield {
            "kind": "fixed",
            "test": test,
            "message": f"{fixed[0]['suite']}: the baseline still accepts misses that are fixed "
            f"({ids}), so they could return unnoticed. Run `pytest --snapshot-update`.",
        }


def _new_misses(baseline: Baseline, sides: list[Runs], cases: list[CaseResult]) -> list[str]:
    """Each branch's change may be harmless alone, and break a row together with the other's."""
    return [
        f"  {case['nodeid']}: {'; '.join(reasons)}"
        for case in cases
        if (reasons := baseline.accepted(case))
        and not any(set(reasons) <= set(accepted_in(side, case) or ()) for side in sides)
    ]


def _is_recording(config: pytest.Config, suite: PlannedSuite) -> bool:
    """A live answer may pass by luck. A recorded one will pass in every replay."""
    return config.stash[SETTINGS].mode in ("record", "rerecord") and not suite["live"]


def _fixed(cases: list[CaseResult]) -> list[CaseResult]:
    return [case for case in cases if "fixed" in case]
