"""Reads a list option from the project's pytest configuration, without importing pytest."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Any

from iniconfig import IniConfig, ParseError

from ..core.errors import EvalError

# In the order that pytest tries them, each with the sections that may hold its options.
PYTEST_CONFIGS = {
    "pytest.toml": ["pytest"],
    ".pytest.toml": ["pytest"],
    "pytest.ini": ["pytest"],
    ".pytest.ini": ["pytest"],
    "pyproject.toml": ["tool.pytest.ini_options", "tool.pytest"],
    "tox.ini": ["pytest"],
    "setup.cfg": ["tool:pytest"],
}


def configured_lines(option: str, start: Path) -> list[str]:
    """From the file that pytest would use for tests in the folder `start`."""
    for folder in (start, *start.parents):
        for name in PYTEST_CONFIGS:
            if (folder / name).is_file() and (options := _options(folder / name)) is not None:
                value = options.get(option, [])
                lines = value if isinstance(value, list) else map(str.strip, str(value).split("\n"))
                return [str(line) for line in lines if line]
    return []


def _options(path: Path) -> dict[str, Any] | None:
    """None if the file belongs to other tools only."""
    try:
        is_toml = path.suffix == ".toml"
        content = tomllib.loads(path.read_text("utf-8")) if is_toml else IniConfig(path).sections
    except (OSError, ValueError, ParseError) as problem:
        raise EvalError(f"{path} cannot be read ({problem}). Fix it, then try again.") from None
    for section in PYTEST_CONFIGS[path.name]:
        found: Any = content
        for key in section.split("."):
            found = found.get(key) if found else None
        if found is not None:
            return dict(found)
    return {} if "pytest" in path.name else None
