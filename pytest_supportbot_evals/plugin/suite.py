"""A golden test function and its rows, at collection."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from ..core.errors import EvalError
from ..core.files import digest, portable_name
from ..core.plain import MEMORY_ADDRESS
from ..core.redaction import Redactor
from ..core.settings import Settings
from ..datasets.case import Case
from ..datasets.load import load_cases
from ..results.baseline import Baseline
from . import entry
from .internals import Fixture, argument_names, fixture_chains, is_parameter
from .marker import Marker
from .options import given
from .vanished import baseline_path, is_shadowing

ROW = "eval_row"  # the parameter that carries a row to its item
OWN_FIXTURES = ("case", "model", "llm", "judge", "customer", "repeat")
UNSAFE_IN_NODE_ID = re.compile(r"[^\w.:/+@=-]|::")


class SuiteRow(NamedTuple):
    suite: Suite
    case: Case
    id: str  # as it is written down: a digest, if the case's own id is personal data
    model: str | None
    repeat: int
    label: str


class Suite:
    def __init__(self, metafunc: pytest.Metafunc, mark: pytest.Mark, settings: Settings) -> None:
        config, definition = metafunc.config, metafunc.definition
        if sum(own.name == mark.name for own in definition.own_markers) > 1:
            raise EvalError("A test takes one golden marker. Write a test for each dataset.")
        if is_shadowing(definition.path, definition.name):
            raise EvalError("Two evals have this name, so only the last would run. Rename one.")
        self.marker = marker = Marker.read(mark)
        self.test = definition.nodeid
        self.name = definition.name.removeprefix("test_")
        own_rate = marker.max_error_rate
        self.max_error_rate = settings.max_error_rate if own_rate is None else own_rate
        self.repeats = settings.repeat
        self.arguments, chains = argument_names(definition), fixture_chains(definition)
        self.fixtures = {name: chains[name][-1] for name in metafunc.fixturenames if name in chains}
        self.definitions = {fixture for chain in chains.values() for fixture in chain}
        self.own_fixtures = [
            name
            for name in OWN_FIXTURES
            if name in self.fixtures and self.fixtures[name].func.__module__ == entry.__name__
        ]
        self.parameters = [name for name, each in self.fixtures.items() if is_parameter(each)]
        self.user_models = "model" in self.parameters
        self.pooled = False  # its rows overlap
        self.row_fixtures: list[Fixture] | None = None  # where we set them up, and not pytest
        self.judges = choose(config, "judge", marker.judges, settings.judge)
        own_customer = None if given(config, "customer") else marker.customer
        self.customer = own_customer or settings.customer
        self.models: Sequence[str | None] = [None]
        if not self.user_models and (self.uses("llm") or self.uses("model")):
            chosen = choose(config, "model", marker.models, settings.model)
            self.models = list(dict.fromkeys(chosen)) or [None]

        source, self.dataset = marker.source, None
        if isinstance(source, str | os.PathLike):
            source = definition.path.parent / source
            self.dataset = Path(os.path.relpath(source, config.rootpath)).as_posix()
        name = self.dataset or f"the rows of {self.test}"
        self.cases = load_cases(source, name=name, columns=marker.columns, schema=marker.schema)

        module, *names = self.test.split("::")
        folders = [*module.removesuffix(".py").split("/"), ".".join(names)]
        self.folder = "/".join(map(portable_name, folders))
        self.baseline_path = baseline_path(config, definition.path, ".".join(names))
        self.baseline = Baseline(self.baseline_path) if marker.baseline else None

    def uses(self, name: str) -> bool:
        """A project may have a fixture of its own by that name, or one that wraps ours."""
        wrapped = name in self.fixtures and name in self.fixtures[name].argnames
        return name in self.own_fixtures or wrapped

    def rows(self, redactor: Redactor) -> list[SuiteRow]:
        """Model by model, since a local server is slow to switch between them."""
        self.ids = [
            case.id if redactor.text(case.id) == case.id else f"row-{digest(case.id, 12)}"
            for case in self.cases
        ]
        return [
            SuiteRow(self, case, row_id, model, repeat, f"{prefix}{node_id_part(row_id)}{suffix}")
            for model in self.models
            for prefix in [f"{node_id_part(model)}-" if model else ""]
            for case, row_id in zip(self.cases, self.ids, strict=True)
            for repeat in range(self.repeats)
            for suffix in [f"#{repeat}" if repeat else ""]
        ]


def choose(config: pytest.Config, name: str, own: list[str], set_up: Sequence[str]) -> list[str]:
    """The command line beats the suite's own, which beat the ini file."""
    return list(set_up if given(config, name) or not own else own)


def node_id_part(text: str) -> str:
    """Node ids go unescaped into other plugins' pages, and are typed into shells."""
    safe = UNSAFE_IN_NODE_ID.sub("_", text)
    return text if safe == text and len(text) <= 100 else f"{safe[:60]}~{digest(text, 6)}"


def row_of(item: pytest.Item) -> SuiteRow | None:
    callspec = getattr(item, "callspec", None)
    row: SuiteRow | None = callspec.params.get(ROW) if callspec else None
    return row


def setup_of(item: Any, row: SuiteRow) -> tuple[str | None, str | None]:
    """An item's model and variant. The variant is the id that its own parameters have."""
    params, model = item.callspec.params, row.model
    if len(params) == 1:
        return model, None
    escaped = row.label.encode("unicode_escape").decode()
    label = escaped if escaped in item.callspec.id else row.label
    before, _, after = f"-{item.callspec.id}-".rpartition(f"-{label}-")
    variant = f"{before}-{after}"
    if variant.isascii() and "\\" in variant:  # pytest has escaped what is not ASCII
        variant = variant.encode().decode("unicode_escape", "replace")
    variant = MEMORY_ADDRESS.sub("", variant)
    # An object with no text form of its own is known only by its pytest id, as a variant.
    if row.suite.user_models and not MEMORY_ADDRESS.search(str(params["model"])):
        model = str(params["model"])
        variant = variant.replace(f"-{model}-", "-", 1)
    if params.get("anyio_backend") == "asyncio":
        variant = variant.replace("-asyncio-", "-", 1)
    variant = variant[1:-1]
    return model, variant or None


def cassette_folder(suite_folder: str, model: str | None, variant: str | None) -> str:
    return "/".join([suite_folder, *(portable_name(part) for part in (model, variant) if part)])


def cassette_name(row_id: str, repeat: int) -> str:
    return f"{portable_name(row_id)}{f'.r{repeat}' if repeat else ''}.json"
