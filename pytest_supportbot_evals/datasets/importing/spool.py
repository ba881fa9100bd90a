"""Steps and rows wait here, on disk, so that memory does not grow with the log."""

from __future__ import annotations

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby
from typing import Any, NamedTuple

from .steps import Step

TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE steps (position INTEGER PRIMARY KEY, trace, id, file, line, step);
    CREATE INDEX by_trace ON steps (trace, id);
    CREATE TABLE rows (id PRIMARY KEY, position, completeness, cells);
"""


class Place(NamedTuple):
    position: int  # among all that was read
    file: int
    line: int


class Spool:
    def __init__(self) -> None:
        # With no name, SQLite makes a file that only this process can open, and that ends with it.
        self.database = sqlite3.connect("")
        self.database.executescript(TABLES)
        self.steps = 0

    def close(self) -> None:
        self.database.close()

    def add_step(self, step: Step, place: Place) -> None:
        """A step with no trace id is a trace by itself."""
        self.steps += 1
        trace, step_id = (ascii(key) if key else place.position for key in (step.trace, step.id))
        values = place.position, trace, step_id, place.file, place.line, marshal.dumps(tuple(step))
        self.database.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", values)

    def traces(self) -> Iterator[Iterator[tuple[Place, Step, int]]]:
        """Each trace's steps, however far apart they were, with the records that each came in."""
        stored = self.database.execute("SELECT * FROM steps ORDER BY trace, id, position")
        for _, trace in groupby(stored, key=lambda record: record[1]):
            yield (_whole([*step]) for _, step in groupby(trace, key=lambda record: record[2]))

    def add_row(self, row_id: str, position: int, completeness: int, cells: Any) -> None:
        """Of the rows with one id, the most complete is kept, and the earliest among equals."""
        self.database.execute(
            """INSERT INTO rows VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id)
               DO UPDATE SET position = ?2, completeness = ?3, cells = ?4
               WHERE (?3, -?2) > (completeness, -position)""",
            (row_id, position, completeness, marshal.dumps(cells)),
        )

    def row_count(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM rows").fetchone()[0])

    def rows(self, limit: int | None) -> Iterator[tuple[str, Any]]:
        """In the log's order. An id is a hash, so the lowest ids are a sample that is stable."""
        chosen = self.database.execute(
            """SELECT (SELECT cells FROM rows WHERE id = sample.id), id
               FROM (SELECT id, position, rowid AS turn FROM rows ORDER BY id LIMIT ?) AS sample
               ORDER BY position, turn""",
            (limit or -1,),
        )
        return ((row_id, marshal.loads(cells)) for cells, row_id in chosen)


def _whole(records: Iterable[Any]) -> tuple[Place, Step, int]:
    (position, _, _, file, line, _), *_ = records
    steps = [Step(*marshal.loads(record[-1])) for record in records]
    return Place(position, file, line), reduce(Step.updated, steps), len(steps)
