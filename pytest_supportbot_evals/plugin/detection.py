"""Telling whether a project, or a file, has evals before any of it is imported."""

from __future__ import annotations

import ast
import os
import re
from contextlib import suppress
from pathlib import Path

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
        nodes = ast.walk(ast.parse(source))
    except (OSError, SyntaxError, ValueError):
        return False
    return any(getattr(node, "attr", getattr(node, "id", None)) == "golden" for node in nodes)
