"""The entry point: options, the marker and the fixtures.

pytest loads this in every run. All the rest is imported when the first golden test is found.
"""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..core.settings import Settings
from ..recording.stand_in_keys import StandInKeys
from .options import add_options, read_settings, snapshot_folder

if TYPE_CHECKING:
    from ..client.llm import LLM
    from ..datasets.case import Case
    from ..scoring.customer import Customer
    from ..scoring.judge import Judge
    from .row_run import RowRun

SETTINGS = pytest.StashKey[Settings]()
ROW_RUN: pytest.StashKey[RowRun] = pytest.StashKey()
PLAN_FROM_WORKER = pytest.StashKey[str]()
SPENT_BY_WORKER = pytest.StashKey[dict[str, float]]()
BASELINE_EXTENSION = "baseline"
MARKER = (
    "golden(source, *, min_pass_rate=None, max_error_rate=None, baseline=False, columns=None, "
    "schema=None, models=None, judges=None, customer=None, misses=(), live=False, "
    "concurrent=False): run the test once for each row of a golden dataset"
)


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", MARKER)
    config.stash[SETTINGS] = read_settings(config)
    # syrupy deletes the files in __snapshots__ that none of its assertions used.
    ignored = getattr(config.option, "ignore_file_extensions", None) or []
    config.option.ignore_file_extensions = [*ignored, BASELINE_EXTENSION]


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, Any]:
    settings = read_settings(early_config)
    return (yield from importing(settings, needs_keys=settings.cassettes.is_dir()))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Spares pytest a look at each of thousands of cassettes."""
    if collection_path != config.stash[SETTINGS].cassettes:
        return None
    names = (name for _, _, files in os.walk(collection_path) for name in files)
    return all(name.endswith(".json") for name in names) or None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    settings = collector.config.stash[SETTINGS]
    if isinstance(collector, pytest.Module) and uses_golden(collector.path):
        from .runner import runner_for

        keys = importing(settings, needs_keys=True)
        return (yield from runner_for(collector.config).around_import(keys))
    needs_keys = isinstance(collector, pytest.Directory) and settings.cassettes.is_dir()
    return (yield from importing(settings, needs_keys=needs_keys))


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


def importing(settings: Settings, *, needs_keys: bool) -> Generator[None, Any, Any]:
    """An application may make its SDK client when an eval file or a conftest imports it."""
    keys = StandInKeys(settings.keys)
    if needs_keys and settings.mode == "replay":
        keys.set()
    try:
        return (yield)
    finally:
        keys.unset()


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
