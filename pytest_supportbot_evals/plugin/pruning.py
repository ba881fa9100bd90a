"""`--eval-prune`: deleting the recordings that nothing will replay."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..core.wording import counted
from ..recording.store.folder import CassetteFolder
from .baselines import ran_in_full
from .leftovers import Leftovers
from .options import is_narrowed
from .plan import Plan, PlannedSuite
from .suite import cassette_folder, cassette_name

if TYPE_CHECKING:
    from ..core.record import CaseResult


def prune_rows(cassettes: Path, suite: PlannedSuite, cases: list[CaseResult]) -> Iterator[str]:
    """Delete a file only when it says itself that it is the recording of a row that is gone."""
    ids, whole = set(suite["ids"]), ran_in_full(suite, cases)
    in_use = {cassette_name(row_id, 0) for row_id in ids}
    if any((case["model"], case["variant"]) not in whole for case in cases):
        name = suite["spec"]["name"]
        yield f"{name}: models and variants that ran in part, or had errors, were not pruned."
    for folder in sorted(cassette_folder(suite["folder"], *setup) for setup in whole):
        for path in sorted((cassettes / folder).glob("*.json")):
            about = {} if path.name in in_use else head_of(path)
            if about.get("test") == suite["spec"]["test"] and str(about.get("id")) not in ids:
                with suppress(OSError):
                    path.unlink()
                    yield f"Pruned row {about.get('id')}: deleted {folder}/{path.name}"


def prune_folder(config: pytest.Config, plan: Plan, folder: CassetteFolder) -> Iterator[str]:
    if folder.parts and (deleted := folder.delete_unused_parts(folder.parts.names())):
        yield f"Pruned {counted(len(deleted), 'shared file')} that no cassette uses."
    for owner, paths in left_over(config, plan, folder).items():
        shown = shlex.join(os.path.relpath(path, config.invocation_params.dir) for path in paths)
        yield (
            f"{owner} is gone, and its recordings were kept. If you renamed it, run "
            f"--eval-mode=record first, which reuses them. To delete them, run: rm -r {shown}"
        )


def left_over(config: pytest.Config, plan: Plan, folder: CassetteFolder) -> dict[str, list[Path]]:
    """They are only offered: a test that is gone may be on its way to another file."""
    leftovers, found = Leftovers(config.rootpath, plan), dict[str, list[Path]]()
    for directory, group in groupby(map(Path, folder.paths()), key=lambda path: path.parent):
        files = list(group)
        for path in files:
            about = head_of(path)
            users = about.get("used_by")
            if isinstance(users, dict) and users and all(map(leftovers.test_is_gone, users)):
                found.setdefault(f"Each user of fixture {about.get('fixture')}", []).append(path)
            elif isinstance(test := about.get("test"), str):
                if leftovers.test_is_gone(test):
                    found.setdefault(test, []).append(directory)
                elif leftovers.variant_is_absent(about) and not is_narrowed(config):
                    paths = [directory] if about.get("variant") else files
                    found.setdefault(f"{test}[{about.get('variant') or ''}]", []).extend(paths)
                break  # a directory holds one test's rows
    return found


def head_of(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        content = json.loads(path.read_bytes())
        return content if isinstance(content, dict) else {}
    return {}
