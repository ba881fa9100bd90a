"""Whether the rows of a suite may run at the same time."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

import pytest

from .internals import Fixture, is_parameter

if TYPE_CHECKING:
    from .suite import Suite

# By the start of their module's name: fixtures whose effect is not one row's alone.
PROCESS_WIDE = (
    *("_pytest.capture", "_pytest.logging", "_pytest.monkeypatch", "_pytest.pytester"),
    *("_pytest.recwarn", "_pytest.subtests", "pyfakefs", "pytest_django", "pytest_freez"),
    *("pytest_httpx", "pytest_mock", "pytest_responses", "requests_mock", "respx", "syrupy"),
    "time_machine",
)
VCR_PLUGIN = "pytest_recording"  # its fixtures are in every test, and idle unless asked for


def changes_the_process(fixture: Fixture) -> bool:
    return fixture.func.__module__.startswith(PROCESS_WIDE)


def is_async(fixture: Fixture) -> bool:
    return inspect.iscoroutinefunction(fixture.func) or inspect.isasyncgenfunction(fixture.func)


def row_fixtures(suite: Suite) -> list[Fixture]:
    """The function-scoped fixtures that need setting up, in pytest's order."""
    return [
        fixture
        for name, fixture in suite.fixtures.items()
        if fixture.scope == "function"
        and not is_parameter(fixture)
        and name not in suite.own_fixtures
    ]


def obstacle(suite: Suite, item: Any) -> str | None:
    """Why its rows cannot overlap in one process, even with `concurrent=True`."""
    for fixture in row_fixtures(suite):
        if changes_the_process(fixture):
            return f"the fixture `{fixture.argname}` changes the whole process"
    for fixture in (each for each in suite.definitions if each.scope != "function"):
        if is_async(fixture):
            return f"the async fixture `{fixture.argname}` lives on another plugin's event loop"
        if suite.fixtures[fixture.argname] in row_fixtures(suite):
            return f"the fixture `{fixture.argname}` overrides one of a wider scope"
    if hasattr(item.obj, "patchings"):
        return "mock.patch changes the whole process"
    if _uses_vcr(item):
        return "pytest-recording changes the whole process"
    if item.callspec.params.get("anyio_backend", "asyncio") != "asyncio":
        return "it does not run on plain asyncio"
    return None


def undeclared_fixture(suite: Suite) -> str | None:
    """A fixture that only the user can say is independent for each row."""
    if suite.marker.concurrent:
        return None
    own = (f.argname for f in row_fixtures(suite) if not f.func.__module__.startswith(VCR_PLUGIN))
    return next(own, "request" if "request" in suite.arguments else None)


def _uses_vcr(item: pytest.Item) -> bool:
    marked = item.get_closest_marker("vcr") or item.get_closest_marker("block_network")
    return bool(marked or item.config.getoption("block_network", False))
