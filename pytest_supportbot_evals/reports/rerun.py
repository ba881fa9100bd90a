"""The command that runs one row again, from the folder in which the run was started."""

from __future__ import annotations

import posixpath
import shlex
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..core.record import CaseResult, RunRecord


def rerun_command(record: RunRecord, case: CaseResult) -> str:
    words = [record["launcher"], target(record, case), shlex.join(record["rerun_options"])]
    return " ".join(words).strip()


def target(record: RunRecord, case: CaseResult) -> str:
    file, separator, name = case["nodeid"].partition("::")
    return shlex.quote(_seen_from(record["folder"], file) + separator + name)


@lru_cache
def _seen_from(folder: str, file: str) -> str:
    """A folder outside the root dir cannot be told the way back, so the root dir stands in."""
    if folder.startswith("..") or not file:
        return file
    return posixpath.relpath(f"/{file}", f"/{folder}")
