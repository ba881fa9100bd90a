"""Joining the shards of one run, and gating the whole."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from ..core.errors import EvalError
from ..core.record import SuiteSpec
from .assemble import assemble
from .cases import suite_key

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..core.record import CaseResult, Problem, RunInfo, RunRecord, Shard

NamedRecord = tuple[str, "RunRecord"]

NOT_DERIVED_FROM_ROWS = ("fixed", "gone", "tests", "incomplete", "stopped", "other")
RUN_AGAIN = "Run every shard from one commit with the same options, apart from --eval-shard."


def merge(named: Sequence[NamedRecord]) -> RunRecord:
    """Each record comes with the name that messages call it by."""
    _refuse_mismatched(named)
    _refuse_missing_or_doubled(named)
    named = sorted(named, key=lambda entry: _shard(*entry)["index"])
    records = [record for _, record in named]
    first = records[0]
    info: RunInfo = {
        "mode": first["mode"],
        "started": min(record["started"] for record in records),
        "commit": first["commit"],
        "shard": None,
        "narrowed": first["narrowed"],
        "folder": first["folder"],
        "launcher": first["launcher"],
        "demo": first["demo"],
        "shared": {key: value for record in records for key, value in record["shared"].items()},
        "rerun_options": first["rerun_options"],
        "spent": sum(record["spent"] for record in records),
        "uncounted": sorted({each for one in records for each in one.get("uncounted", ())}),
        "writes": dict(sum((Counter(one.get("writes", {})) for one in records), Counter())),
        "notes": list(dict.fromkeys(note for record in records for note in record["notes"])),
    }
    problems: list[Problem] = [
        {**problem, "message": f"Shard {index}: {problem['message']}"}
        for index, record in enumerate(records, 1)
        for problem in record["gate"]["problems"]
        if problem["kind"] in NOT_DERIVED_FROM_ROWS
    ]
    gate = first["gate"]["kind"]
    return assemble(info, _specs(named), _cases(records), gate=gate, problems=problems)


def _shard(name: str, record: RunRecord) -> Shard:
    if not record["shard"]:
        raise EvalError(f"{name} is a whole run, not a shard. Make shards with --eval-shard=I/N.")
    return record["shard"]


def _refuse_mismatched(named: Sequence[NamedRecord]) -> None:
    def traits(name: str, record: RunRecord) -> dict[str, object]:
        return {
            "number of shards": _shard(name, record)["count"],
            "mode": record["mode"],
            "commit": record["commit"],
            "gate": record["gate"]["kind"],
            "rows, models or repeats": _shard(name, record)["plan"],
        }

    expected = traits(*named[0])
    for name, record in named[1:]:
        for trait, value in traits(name, record).items():
            if value != expected[trait]:
                raise EvalError(
                    f"The shards {named[0][0]} and {name} do not match: they differ in their "
                    f"{trait} ({expected[trait]} and {value}). {RUN_AGAIN}"
                )


def _refuse_missing_or_doubled(named: Sequence[NamedRecord]) -> None:
    count = _shard(*named[0])["count"]
    seen: dict[int, str] = {}
    for name, record in named:
        index = _shard(name, record)["index"]
        if index in seen:
            raise EvalError(
                f"Shard {index}/{count} was given twice: in {seen[index]} and in {name}. "
                "Give each shard once."
            )
        seen[index] = name
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        raise EvalError(
            f"Missing shard {', '.join(missing)}. A part of a run cannot be gated: "
            f"run `pytest --eval-shard={missing[0]} --eval-json=FILE` and give that file too."
        )


def _specs(named: Sequence[NamedRecord]) -> list[SuiteSpec]:
    specs: dict[str, SuiteSpec] = {}
    for name, record in named:
        for suite in record["suites"]:
            fields: Any = suite
            spec: Any = {name: fields[name] for name in SuiteSpec.__annotations__}
            if specs.setdefault(suite["test"], spec) != spec:
                raise EvalError(
                    f"The shard {name} does not match the others: it gives {suite['test']} "
                    f"another dataset, floor or baseline. {RUN_AGAIN}"
                )
    return list(specs.values())


def _cases(records: list[RunRecord]) -> list[CaseResult]:
    cases = [case for record in records for case in record["cases"]]
    times = Counter((suite_key(case), case["id"], case["repeat"]) for case in cases)
    for ((test, _, _), row_id, _), count in times.items():
        if count > 1:
            raise EvalError(f"The row {row_id!r} of {test} is in {count} shards. {RUN_AGAIN}")
    keys = dict.fromkeys(suite_key(suite) for record in records for suite in record["suites"])
    place = {key: position for position, key in enumerate(keys)}
    return sorted(cases, key=lambda case: (place[suite_key(case)], case["line"] or 0))
