"""Telling whether a project, or a file, has evals before any of it is imported."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from .options import INI_LISTS, OPTIONS, given

CASSETTE_HEAD = re.compile(rb'\s*{\s*"format": \d')


def has_evals(config: pytest.Config, cassettes: Path) -> bool:
    names = (*OPTIONS, *INI_LISTS)
    if any(given(config, name) is not None or config.getini(f"eval_{name}") for name in names):
        return True
    # Other recorders call their folder `cassettes` too.
    for folder, _, files in os.walk(cassettes):
        for name in [name for name in files if name.endswith(".json")][:3]:
            with suppress(OSError), Path(folder, name).open("rb") as file:
                if CASSETTE_HEAD.search(file.read(64)):
                    return True
    return False


def uses_golden(path: Path) -> bool:
    """Told before the import, from the source, where a string or a comment does not count."""
    try:
        source = path.read_bytes()
        if not re.search(rb"mark\.golden\b|@golden\(", source):
            return False
        tree = ast.parse(source)
    except (OSError, SyntaxError, ValueError):
        return False
    return "golden" in names_in([tree])


@cache
def lines_of_ordinary_marks(path: str) -> set[int]:
    """In a file with evals: the decorators of its other tests, and the marks that only they use."""
    try:
        statements = ast.parse(Path(path).read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return set()
    marks: list[Any] = []
    used_by_evals: set[str] = set()
    for statement in statements:
        if "golden" not in (names := names_in([statement])):
            marks += getattr(statement, "decorator_list", ())
        elif "pytestmark" in names:
            return set()
        else:
            used_by_evals |= names
    own = names_in(marks) - used_by_evals
    marks += [s for s in statements if isinstance(s, ast.Assign) and names_in(s.targets) & own]
    skips = (mark for mark in marks if "skipif" in names_in([mark]))
    return {line for mark in skips for line in range(mark.lineno, mark.end_lineno + 1)}


def names_in(trees: Iterable[ast.AST]) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree))
    return {getattr(node, "attr", getattr(node, "id", "")) for node in nodes}
