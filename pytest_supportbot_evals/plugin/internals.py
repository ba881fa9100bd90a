"""Every use of the private interfaces of pytest and pytest-html.

tests/plugin/test_internals.py tells when one moves.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

Fixture = pytest.FixtureDef[Any]


def keep_own_bytecode(plugins: pytest.PytestPluginManager) -> None:
    """pytest would compile each of our modules anew, to rewrite asserts that no user sees."""
    marked: set[str] = getattr(plugins.rewrite_hook, "_must_rewrite", set())
    marked.discard(__name__.partition(".")[0])


def argument_names(test: Any) -> Sequence[str]:
    """The fixtures that a test function itself takes."""
    return tuple(test._fixtureinfo.argnames)


def fixture_chains(test: Any) -> Mapping[str, Sequence[Fixture]]:
    """For each name that a test needs, its definitions. The last overrides the others."""
    return dict(test._fixtureinfo.name2fixturedefs)


def is_parameter(fixture: Fixture) -> bool:
    """pytest makes a fixture of each name that `parametrize` gives values to."""
    return fixture.func.__module__ == pytest.Metafunc.__module__


def remember_failure(fixture: Any, request: Any, problem: Exception) -> None:
    """Make a fixture raise this for each later test, and not run again."""
    fixture.cached_result = (None, fixture.cache_key(request), (problem, None))


def live_log_handlers(config: pytest.Config) -> list[object]:
    """Those of --log-cli-level and --log-file."""
    plugin = config.pluginmanager.get_plugin("logging-plugin")
    return [plugin.log_cli_handler, plugin.log_file_handler] if plugin else []


def find_fixtures(item: Any, name: str) -> Sequence[Fixture]:
    """As `fixture_chains`, and also for a name that is asked for while the test runs."""
    known = item._fixtureinfo.name2fixturedefs.get(name)
    return known or item.session._fixturemanager.getfixturedefs(name, item) or ()


def top_request(item: Any) -> Any:
    return item._request


def bound_function(fixture: Fixture, item: Any) -> Any:
    """A fixture that is a method of the test's class is bound to this item's instance."""
    from _pytest.fixtures import resolve_fixture_function

    return resolve_fixture_function(fixture, item._request)


def reads_test_reports(fixture: Fixture) -> bool:
    """The teardown of `tmp_path` looks at how the test ended, so it must wait for the report."""
    return fixture.func.__module__ == pytest.TempPathFactory.__module__


def html_page(report: Any) -> Path:
    return Path(report._report_path)


def html_stylesheet(report: Any) -> Path:
    return Path(report._css_path)


def html_data(report: Any) -> Any:
    """What pytest-html gathers for its page."""
    return report._report


class HtmlPageWriter:
    """Mixed into a report of pytest-html, which has no hook for the page itself."""

    def write_own_page(self) -> bool:
        raise NotImplementedError

    def _generate_report(self) -> None:
        if not self.write_own_page():
            super()._generate_report()  # type: ignore[misc]
