"""From a file or a list of dicts to cases."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ..core.files import digest
from ..core.plain import plain
from .adk import with_our_columns
from .case import Case
from .cells import holds_structures, is_absent, read_cell, read_id, unguarded
from .formats import DELIMITED, JSON, TABLES, YAML, line_unit, read_rows
from .paths import column_key, first_keys, lookup
from .rows import (
    BadData,
    MissingColumns,
    RawRow,
    Wanted,
    check_depth,
    collected,
    listed,
    shortened,
)
from .tags import read_tags

ROLES = ("id", "input", "expected", "tags")
IMPORTED_ID = re.compile(r"row-[0-9a-f]{10}")
ENCODER = json.JSONEncoder(sort_keys=True)


def load_cases(
    source: Path | Sequence[Mapping[str, Any]],
    *,
    name: str,
    columns: Mapping[str, str] | None = None,
    schema: Any = None,
) -> list[Case]:
    """Raises DatasetError, whose message calls the source `name`. Draft rows are included."""
    unit = line_unit(source) if isinstance(source, Path) else "row"
    try:
        maker = _CaseMaker(source, columns or {}, schema)
        if isinstance(source, Path):
            rows = with_our_columns(read_rows(source, maker.wanted, JSON + TABLES + YAML))
        elif isinstance(source, Iterable) and not isinstance(source, Mapping):
            rows = collected(enumerate(source, start=1))
        else:
            raise BadData(f"a dataset is a path or a list of dicts, not {type(source).__name__}.")
        if not rows:
            raise BadData("the dataset is empty: it has no rows. Add at least one.")
        return _with_ids(maker.cases(rows), [line for line, _ in rows], unit)
    except MissingColumns as problem:
        advice = 'Or map another one: golden(..., columns={"input": "text"}).'
        raise BadData(f"{problem} {advice}", problem.line).within(name, unit) from None
    except BadData as problem:
        raise problem.within(name, unit) from None


class _CaseMaker:
    def __init__(self, source: object, columns: Mapping[str, str], schema: Any) -> None:
        if not isinstance(columns, Mapping) or not all(
            isinstance(c, str) for c in columns.values()
        ):
            raise BadData('`columns` maps names to headers, as in {"input": "text"}.')
        self.suffix = source.suffix.lower() if isinstance(source, Path) else None
        self.from_table = self.suffix in TABLES
        self.aliases = {column_key(name): column_key(header) for name, header in columns.items()}
        roles = tuple(self.aliases.get(role, role) for role in ROLES)
        self.id, self.input, self.expected, self.tags = roles
        self.paths = {column_key(path): path for path in columns.values() if first_keys(path)[1:]}
        keys = dict.fromkeys([self.input, *self.aliases.values()])
        required = tuple(self.paths.get(key, key) for key in keys)
        self.wanted = Wanted(required, usual=roles, never_cut=(self.expected,))
        self.strict_columns = {self.expected, self.tags}
        self.schema = None
        self.text_columns = {self.id}
        if schema is not None:
            from .schema import RowSchema

            self.schema = RowSchema(schema, self.aliases)
            self.text_columns |= self.schema.text_columns

    def cases(self, rows: list[RawRow]) -> list[Case]:
        found = {name: None for _, row in rows if isinstance(row, Mapping) for name in row}
        keys = set(map(column_key, found))
        if found and (missing := self.wanted.missing(keys)):
            raise MissingColumns(missing, found, rows[0][0])
        cases = []
        if self.from_table:
            self.strict_columns |= {
                key for key in keys - self.text_columns if holds_structures(r[key] for _, r in rows)
            }
        for index, (line, row) in enumerate(rows):
            try:
                cases.append(self.case(line, row))
            except BadData as problem:
                raise BadData(str(problem), line) from None
            rows[index] = line, None  # so that a large file is not in memory twice
        for key, path in self.paths.items():
            graded = any("draft" not in case.tags for case in cases)
            if graded and not any(key in case for case in cases):
                raise BadData(f"no row has a value at `{path}`. Check that path in `columns`.")
        return cases

    def case(self, line: int, row: Any) -> Case:
        cells = self.table_cells(row) if self.from_table else _keyed(row)
        check_depth(cells)
        content = digest(_canonical({k: v for k, v in cells.items() if v is not None and v != ""}))
        for key, path in self.paths.items():
            if key not in cells and (value := lookup(cells, path, loosely=True)) is not None:
                cells[key] = value
        row_id, tags = read_id(cells.get(self.id)), read_tags(cells.get(self.tags))
        if "draft" not in tags:
            self.check_input(cells)
            if self.schema:
                cells = self.schema.typed(cells, row_id, tags, from_table=self.from_table)
        return Case(row_id, cells, self.aliases, tags, line if self.suffix else None, content)

    def table_cells(self, row: dict[str, str]) -> dict[str, Any]:
        if self.suffix in DELIMITED and IMPORTED_ID.fullmatch(row.get(self.id, "")):
            row = {key: unguarded(text) for key, text in row.items()}
        strict = () if "draft" in read_tags(row.get(self.tags)) else self.strict_columns
        return {
            key: text if key in self.text_columns else read_cell(key, text, strict=key in strict)
            for key, text in row.items()
        }

    def check_input(self, cells: dict[str, Any]) -> None:
        value = cells.get(self.input)
        blank = self.from_table and isinstance(value, str) and not value.strip()
        if blank or is_absent(value):
            found = "" if self.input in cells else f" (its columns: {listed(cells) or 'none'})"
            raise BadData(
                f"the row has no `{self.wanted.required[0]}`{found}. Fill it in, delete the row, "
                "or tag it `draft`."
            )


def _keyed(row: Any) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        raise BadData(
            f'a row has named columns, as in {{"input": "..."}}, but this is '
            f"`{shortened(str(plain(row)))}`."
        )
    cells = {column_key(name): value for name, value in row.items()}
    if len(cells) < len(row):
        last = {column_key(name): name for name in row}
        twice = [name for name in row if last[column_key(name)] != name]
        raise BadData(f"the column {listed(twice)} is there twice, spelt differently. Rename one.")
    return cells


def id_from_input(value: Any) -> str:
    return f"row-{digest(_canonical(value), 10)}"


def _canonical(value: Any) -> str:
    return ENCODER.encode(plain(value))


def _with_ids(cases: list[Case], lines: list[int], unit: str) -> list[Case]:
    """Rows that share an input are numbered by their content, so that their order is no matter."""
    taken: dict[str, int] = {}
    unnamed: defaultdict[str, list[Case]] = defaultdict(list)
    for case, line in zip(cases, lines, strict=True):
        if not case.id:
            unnamed[id_from_input(case.input)].append(case)
        elif (first := taken.get(case.id)) is not None:
            raise BadData(
                f"the id `{shortened(case.id)}` is on {unit} {first} and again on {unit} {line}. "
                "Give each row its own id."
            )
        else:
            taken[case.id] = line
    for stem, twins in unnamed.items():
        if len(twins) > 1:
            twins.sort(key=lambda c: ("draft" in c.tags, _canonical(c.expected), c.digest))
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        for case in twins:
            case.id = next(name for name in names if name not in taken)
    return cases
