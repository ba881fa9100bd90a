"""One row of a dataset, as a test sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from .paths import column_key

IMMUTABLE = (str, int, float, bool, type(None))


class Case:
    """`case["name"]` gives any column; its letter case, spaces and hyphens do not matter."""

    __slots__ = ("_aliases", "_cells", "digest", "id", "line", "tags")

    def __init__(
        self,
        id: str,
        cells: dict[str, Any],
        aliases: Mapping[str, str],
        tags: tuple[str, ...],
        line: int | None,
        digest: str,
    ) -> None:
        self.id = id
        self._cells = cells
        self._aliases = aliases
        self.tags = tags
        self.line = line
        self.digest = digest

    @property
    def input(self) -> Any:
        return self.get("input")

    @property
    def expected(self) -> Any:
        return self.get("expected")

    def get(self, column: str, default: Any = None) -> Any:
        return self._cells.get(self._key(column), default)

    def __getitem__(self, column: str) -> Any:
        if column not in self:
            raise KeyError(f"Row {self.id} has no column `{column}`. It has: {', '.join(self)}.")
        return self.get(column)

    def __contains__(self, column: str) -> bool:
        return self._key(column) in self._cells

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def copy(self) -> Case:
        """A case that a test may change without affecting any other."""
        cells = _copied(self._cells)
        return Case(self.id, cells, self._aliases, self.tags, self.line, self.digest)

    def __repr__(self) -> str:
        return f"Case({self.id!r})"

    def _key(self, column: str) -> str:
        key = column_key(column)
        return self._aliases.get(key, key)


def _copied(value: Any) -> Any:
    kind = type(value)
    if kind in IMMUTABLE:
        return value
    if kind is dict:
        return {key: _copied(item) for key, item in value.items()}
    if kind is list:
        return [_copied(item) for item in value]
    try:
        return deepcopy(value)
    except TypeError:  # an inline row may hold a lock or a connection, which cannot be copied
        return value
