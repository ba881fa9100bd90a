"""The entry point: options, the marker and the fixtures.

pytest loads this in every run. All the rest is imported when the first golden test is found.
"""

from __future__ import annotations

import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..core.settings import Settings
from .detection import has_evals, uses_golden
from .garbage import loading
from .internals import keep_own_bytecode
from .options import add_options, given, read_settings, snapshot_folder

if TYPE_CHECKING:
    from ..client.llm import LLM
    from ..datasets.case import Case
    from ..scoring.customer import Customer
    from ..scoring.judge import Judge
    from .import_cassette import Imports
    from .row_run import RowRun

SETTINGS = pytest.StashKey[Settings]()
IMPORTS: pytest.StashKey[Imports] = pytest.StashKey()
ROW_RUN: pytest.StashKey[RowRun] = pytest.StashKey()
PLAN_FROM_WORKER = pytest.StashKey[str]()
SPENT_BY_WORKER = pytest.StashKey[dict[str, float]]()
BASELINE_EXTENSION = "baseline"
MARKER = (
    "golden(source, *, min_pass_rate=None, max_error_rate=None, baseline=False, columns=None, "
    "schema=None, models=None, judges=None, customer=None, misses=(), live=False, "
    "concurrent=False): run the test once for each row of a golden dataset"
)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    keep_own_bytecode(pluginmanager)
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", MARKER)
    config.stash[SETTINGS] = read_settings(config)
    if IMPORTS in config.stash:
        config.stash[IMPORTS].adopt(config.stash[SETTINGS])
    # syrupy deletes the files in __snapshots__ that none of its assertions used.
    ignored = getattr(config.option, "ignore_file_extensions", None) or []
    config.option.ignore_file_extensions = [*ignored, BASELINE_EXTENSION]


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, Any]:
    settings = read_settings(early_config)
    if not has_evals(early_config, settings.cassettes):
        return (yield)
    from ..core.errors import Blocked

    with loading():
        if given(early_config, "json"):
            from .stored_files import remove_outputs_at_start

            remove_outputs_at_start(early_config, settings)
        imports = imports_for(early_config, settings)
    imports.stand_in_for_keys()
    try:
        return (yield)
    except Blocked as blocked:
        raise pytest.UsageError(f"While conftest.py was imported: {blocked}") from None
    finally:
        imports.save()  # before xdist starts its workers, which import the same files


@pytest.hookimpl(wrapper=True)
def pytest_collection(session: pytest.Session) -> Generator[None, Any, Any]:
    stash = session.config.stash
    if IMPORTS in stash:
        stash[IMPORTS].stand_in_for_keys()
    try:
        return (yield)
    finally:
        if IMPORTS in stash:
            stash[IMPORTS].close()


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Spares pytest a look at each of thousands of cassettes."""
    if collection_path != config.stash[SETTINGS].cassettes:
        return None
    names = (name for _, _, files in os.walk(collection_path) for name in files)
    return not any(name.endswith(".py") for name in names) or None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    if isinstance(collector, pytest.Module) and uses_golden(collector.path):
        with loading():
            from .runner import runner_for

            return (yield from runner_for(collector.config).around_import())
    return (yield)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    """A baseline among the selected files switches the plugin on, as its suite may be gone."""
    config, found = parent.config, []
    if file_path.suffix == f".{BASELINE_EXTENSION}":
        found = [file_path] if file_path.parents[1].name == snapshot_folder(config) else []
    elif parent.session.isinitpath(file_path) and f"{file_path.name}::" not in "".join(config.args):
        folder = file_path.parent / snapshot_folder(config) / file_path.stem
        found = list(folder.glob(f"*.{BASELINE_EXTENSION}"))
    if found:
        from .runner import runner_for

        runner_for(config).collection.baselines_found.update(found)


def imports_for(config: pytest.Config, settings: Settings) -> Imports:
    if IMPORTS not in config.stash:
        from .import_cassette import Imports

        config.stash[IMPORTS] = Imports(config, settings)
    return config.stash[IMPORTS]


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker("golden"):
        from .runner import runner_for

        runner_for(metafunc.config).collection.add_suite(metafunc, marker)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """The xdist controller collects nothing, so a worker tells it which rows there are."""

    def keep(plan: str) -> None:
        node.config.stash[PLAN_FROM_WORKER] = plan

    channel = node.gateway.newchannel()
    channel.setcallback(keep)
    node.workerinput["eval_plan_channel"] = channel
    if node.config.stash[SETTINGS].budget is not None:
        from .shared_budget import serve_total

        node.workerinput["eval_budget_channel"] = channel = node.gateway.newchannel()
        serve_total(channel, node.config.stash.setdefault(SPENT_BY_WORKER, {}), node.gateway.id)
    node.workerinput["eval_elsewhere"] = not node.gateway.spec.popen or bool(
        node.gateway.spec.chdir
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_node_collection_finished(node: Any) -> None:
    if plan := node.config.stash.get(PLAN_FROM_WORKER, None):
        from .controller import controller_for

        controller_for(node.config).receive_plan(plan)


def row_run_of(request: pytest.FixtureRequest) -> RowRun:
    if ROW_RUN not in request.node.stash:
        pytest.fail(
            f"The `{request.fixturename}` fixture belongs to evals. "
            'Mark the test with @pytest.mark.golden("rows.jsonl").',
            pytrace=False,
        )
    return request.node.stash[ROW_RUN]  # type: ignore[no-any-return]


@pytest.fixture
def case(request: pytest.FixtureRequest) -> Case:
    """The row under test: .id, .input, .expected, .tags, and any column as case["name"]."""
    return row_run_of(request).case


@pytest.fixture
def model(request: pytest.FixtureRequest) -> str:
    """The id of the model under test."""
    return row_run_of(request).model


@pytest.fixture
def llm(request: pytest.FixtureRequest) -> LLM:
    """Calls the model under test: chat and decide, and their async twins achat and adecide."""
    return row_run_of(request).llm


@pytest.fixture
def judge(request: pytest.FixtureRequest) -> Judge:
    """judge(output, rubric) has the judge or jury grade an answer, and returns a Score."""
    return row_run_of(request).judge


@pytest.fixture
def customer(request: pytest.FixtureRequest) -> Customer:
    """customer(bot, goal) has a model play a customer, and returns the conversation."""
    return row_run_of(request).customer


@pytest.fixture
def repeat(request: pytest.FixtureRequest) -> int:
    """Which repeat of the row this is, from 0."""
    return row_run_of(request).repeat
