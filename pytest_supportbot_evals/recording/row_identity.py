"""What a cassette needs to know of its row, worked out only when it is asked for."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.files import digest
from ..core.plain import plain

if TYPE_CHECKING:
    from ..core.redaction import Redactor
    from ..datasets.case import Case


class RowIdentity:
    def __init__(self, case: Case, test: Callable[..., Any]) -> None:
        self.case, self.test = case, test

    @cached_property
    def cells(self) -> dict[str, Any]:
        return cells_of(self.case)

    @cached_property
    def content_digest(self) -> str:
        """Too short to guess a personal value by."""
        return digest(json.dumps(self.cells, sort_keys=True), 4)

    def input_text(self, redactor: Redactor) -> str:
        given = self.case.input
        return redactor.text(given) if isinstance(given, str) and len(given) >= 8 else ""

    @cached_property
    def grading_digest(self) -> str:
        """Changes with the test's body and the row's content, and not with their names."""
        return digest(body_of(self.test) + self.content_digest)


def cells_of(case: Case, without: Collection[str] = ("id", "tags")) -> dict[str, Any]:
    """A row's id and tags may change at no cost."""
    return dict(plain({column: case[column] for column in case if column not in without}))


def input_digest(case: Case, redactor: Redactor) -> str:
    """By this a renamed row finds its recording."""
    given = cells_of(case) if case.input is None else plain(case.input)
    return digest(json.dumps(redactor.stored(given), sort_keys=True))


def body_of(function: Callable[..., Any]) -> str:
    """From the source, as bytecode differs between versions of Python."""
    import ast
    import inspect

    try:
        source = inspect.getsource(function)
        source = f"if True:\n{source}" if source[0].isspace() else source
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
        body = next(node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)).body
    except (OSError, TypeError, SyntaxError, StopIteration):
        return ""
    return "".join("".join(ast.get_source_segment(source, line) or "" for line in body).split())
