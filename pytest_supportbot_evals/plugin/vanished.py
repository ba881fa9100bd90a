"""Suites that should have run and were not collected. Each becomes a test that fails."""

from __future__ import annotations

import ast
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pytest

from ..core.files import portable_name
from .entry import BASELINE_EXTENSION
from .options import snapshot_folder

Function = ast.FunctionDef | ast.AsyncFunctionDef


class VanishedSuite(pytest.Item):
    """A test, so that -k, -m and --deselect select it as they would have selected the suite."""

    def __init__(self, *, message: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.message = message
        self.add_marker("golden")

    def runtest(self) -> None:
        pytest.fail(self.message, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


def baseline_path(config: pytest.Config, module: Path, test_name: str) -> Path:
    folder = module.parent / snapshot_folder(config) / module.stem
    return folder / f"{portable_name(test_name)}.{BASELINE_EXTENSION}"


def vanished_suites(
    session: pytest.Session, unused_baselines: Collection[Path], skipped_modules: Collection[Path]
) -> Iterator[VanishedSuite]:
    config = session.config
    found: dict[tuple[Path, str], str] = {}
    for module in skipped_modules:
        for test in _golden_tests(ast.parse(module.read_bytes()).body):
            if "min_pass_rate" in _decorators(test):
                found[module, test.name] = (
                    f"{test.name} has a floor, and did not run: its file was skipped on import. "
                    "Make the file import, or leave it out with --ignore."
                )
    for baseline in sorted(unused_baselines):
        module = baseline.parents[2] / f"{baseline.parent.name}.py"
        if not _was_left_out(config, module):
            file, name = os.path.relpath(baseline, config.invocation_params.dir), baseline.stem
            cause = "was skipped on import" if module in skipped_modules else "has no such eval"
            found[module, name] = (
                f"The suite {name} has a baseline, and did not run: {module.name} "
                f"{cause if module.exists() else 'is gone'}. If you renamed the suite, rename "
                f"its baseline too. If you removed it, delete {file}"
            )
    for (module, name), message in found.items():
        parent = pytest.Module.from_parent(session, path=module)
        yield VanishedSuite.from_parent(parent, name=name, message=message)


def _was_left_out(config: pytest.Config, module: Path) -> bool:
    option, here = config.option, config.invocation_params.dir
    ignored = [*(option.ignore or ()), *(option.ignore_glob or ())]
    if getattr(option, "lf", False):  # it collects only the tests that failed
        return module.exists()
    return any(module.match(str(here / pattern)) or module.match(pattern) for pattern in ignored)


def is_shadowing(module: Path, name: str) -> bool:
    """Python keeps only the last function of a name, so an earlier eval would never run."""
    source = module.read_bytes()
    if source.count(f"def {name}(".encode()) < 2:
        return False
    scopes = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Module | ast.ClassDef))
    return any([test.name for test in _golden_tests(s.body)].count(name) > 1 for s in scopes)


def _golden_tests(body: list[ast.stmt]) -> Iterator[Function]:
    for node in body:
        if isinstance(node, Function) and "golden(" in _decorators(node):
            yield node


def _decorators(function: Function) -> str:
    return " ".join(map(ast.unparse, function.decorator_list))
