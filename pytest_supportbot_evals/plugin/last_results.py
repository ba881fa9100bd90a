"""Each row's last graded result on this machine, kept in pytest's cache.

A run with live calls is compared with these, so an edit shows its effect with no base named.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import EvalError
from ..core.files import digest, write_atomically
from ..core.record import FORMAT
from ..core.traffic import keys_in
from ..results.assemble import assemble
from ..results.cases import cases_by_test, suite_key

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pytest

    from ..core.record import CaseResult, RunRecord
    from ..core.traffic import Shared

MOST_CASES = 20_000  # of one suite: a larger one is not worth a second copy
to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class LastResults:
    """A suite's file has two lines: a digest of the run that wrote it, and then its cases."""

    def __init__(self, cache: pytest.Cache, redact: Sequence[str]) -> None:
        self.cache = cache
        # What was kept under other patterns may hold what is now private.
        self.rules = digest(to_json([FORMAT, *redact]))

    def base_for(self, record: RunRecord) -> RunRecord | None:
        cases: list[CaseResult] = []
        shared: Shared = {}
        setups = set(map(suite_key, record["suites"]))
        for test in dict.fromkeys(suite["test"] for suite in record["suites"]):
            kept, prompts = self.read(test)
            keys = dict.fromkeys(map(suite_key, kept))
            # A model or variant that is new here is held against the one that ran last.
            is_new = any(key[0] == test and key not in keys for key in setups)
            stand_in = [key for key in keys if key not in setups][-1:] if is_new else []
            cases += [case for case in kept if suite_key(case) in {*setups, *stand_in}]
            shared |= prompts
        if not cases:
            return None
        info: Any = {**record, "shared": shared, "commit": None}
        return assemble(info, list(record["suites"]), cases, gate="strict", problems=[])

    def update(self, record: RunRecord) -> None:
        graded = (case for case in record["cases"] if case["outcome"] in ("pass", "miss"))
        with suppress(OSError, EvalError):  # a cache that cannot be written fails no run
            for test, cases in cases_by_test(graded).items():
                if len(cases) <= MOST_CASES:
                    self.write(test, cases, record["shared"])

    def path(self, test: str) -> Path:
        return self.cache.mkdir("eval-results") / f"{digest(test, 16)}.jsonl"

    def read(self, test: str) -> tuple[list[CaseResult], Shared]:
        with suppress(OSError, ValueError), self.path(test).open("rb") as file:
            if file.readline().startswith(self.rules.encode()):
                cases, shared = json.loads(file.readline())
                return cases, shared
        return [], {}

    def write(self, test: str, cases: list[CaseResult], shared: Shared) -> None:
        # A replay that repeats the last run, as most do, reads one line and writes nothing.
        facts = [(c["nodeid"], c["digest"], c["reasons"], c["latency"], c["output"]) for c in cases]
        head = f"{self.rules} {digest(to_json([facts, sorted(shared)]), 16)}\n"
        with suppress(FileNotFoundError), self.path(test).open("rb") as file:
            if file.readline() == head.encode():
                return
        older, older_shared = self.read(test)
        ran = {(suite_key(case), case["id"]) for case in cases}
        older = [case for case in older if (suite_key(case), case["id"]) not in ran]
        kept = [*older, *(case | {"scores": []} for case in cases)][-MOST_CASES:]
        shared = older_shared | shared
        traffic = (span["traffic"] for case in kept for span in case["spans"] if "traffic" in span)
        needed = {
            key: shared[key] for each in traffic for key in keys_in(each, shared) if key in shared
        }
        write_atomically(self.path(test), f"{head}{to_json([kept, needed])}\n")
