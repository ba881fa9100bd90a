"""Saving and loading run records."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import cast

from ..core.errors import StoredFileError
from ..core.files import damaged, read_versioned, write_atomically
from ..core.record import FORMAT, RunRecord
from .cases import rows_by_suite
from .migration import migrated

KIND = "run record"
REPAIR = "Make it again with `pytest --eval-json=FILE`."


def save_record(record: RunRecord, path: Path) -> None:
    write_atomically(path, _lines(record))


def _lines(record: RunRecord) -> Iterator[str]:
    """One line for each suite and each case: it can be searched, and is quick to write."""
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    for place, (name, value) in enumerate(record.items()):
        yield f'{"," if place else "{"}\n "{name}": '
        if name in ("suites", "cases") and isinstance(value, list) and value:
            yield from (f"{',' if n else '['}\n  {encode(each)}" for n, each in enumerate(value))
            yield "\n ]"
        else:
            yield encode(value)
    yield "\n}\n"


@cache
def _validator() -> Callable[[object], object]:
    """Building it takes longer than checking a record, and history loads many."""
    from pydantic import ConfigDict, TypeAdapter

    # pydantic takes settings for a list of TypedDicts, but not for a bare one.
    rules = ConfigDict(strict=True, allow_inf_nan=False)
    return TypeAdapter(list[RunRecord], config=rules).validate_python


def load_record(path: Path) -> RunRecord:
    from pydantic import ValidationError

    try:
        content = migrated(read_versioned(path, KIND, FORMAT, lambda: REPAIR))
    except OSError as problem:
        raise StoredFileError(
            f"Could not read the {KIND} {path}: {problem.strerror}. "
            "`pytest --eval-json=FILE` writes one."
        ) from None
    try:
        _validator()([content])
    except ValidationError as problem:
        first = problem.errors()[0]
        field = ".".join(map(str, first["loc"][1:]))
        cause = f"is damaged or is not a {KIND} ({field}: {first['msg']})"
        raise damaged(path, KIND, cause, REPAIR) from None
    record = cast(RunRecord, content)
    found = [len(rows) for rows in rows_by_suite(record)]
    stated = [suite["cases"] + suite["skipped"] for suite in record["suites"]]
    if found != stated or sum(found) != len(record["cases"]):
        raise damaged(path, KIND, "is damaged (its cases do not add up to its suites)", REPAIR)
    return record
