"""The command-line options and ini keys, read into `Settings`."""

from __future__ import annotations

import math
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pytest

from ..core.settings import Settings


class Option(NamedTuple):
    metavar: str
    help: str
    read: Callable[[Any], Any]  # raises ValueError with what the value should be
    ini_type: Any = "string"


def one_of(*words: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in words:
            raise ValueError(f"one of {', '.join(words)}")
        return text

    return read


def number(kind: type, least: float, most: float = math.inf) -> Callable[[Any], float]:
    def read(text: Any) -> float:
        try:
            value: float = kind(text)
        except ValueError:
            value = math.nan
        if not (least <= value <= most and value < math.inf):
            limit = f" to {most:,}" if most < math.inf else " up"
            raise ValueError(f"a {'whole ' * (kind is int)}number from {least}{limit}")
        return value

    return read


def ids(values: list[str]) -> list[str]:
    return [model for value in values for model in value.replace(",", " ").split()]


def url(text: str) -> str:
    if not re.match(r"https?://[^/\s]+\S*$", text):
        raise ValueError("an address such as http://localhost:8000/v1")
    return text.rstrip("/").removesuffix("/chat/completions")


def shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("I/N with I from 1 to N, such as 1/4")
    return int(match[1]), int(match[2])


OPTIONS = {
    "mode": Option(
        "MODE",
        "replay (default), record, rerecord or live",
        one_of("replay", "record", "rerecord", "live"),
    ),
    "dry_run": Option("", "call nothing, and estimate what the mode would cost", bool, "bool"),
    "model": Option("ID", "a model under test (repeatable)", ids, "args"),
    "judge": Option("ID", "a judge; several make a jury (repeatable)", ids, "args"),
    "customer": Option("ID", "the model that plays the simulated customer", str),
    "base_url": Option("URL", "an OpenAI-compatible server for model ids with no prefix", url),
    "repeat": Option("N", "run each row N times", number(int, 1, 1000), "int"),
    "concurrency": Option("N", "rows in flight (default: 1)", number(int, 1, 1024), "int"),
    "timeout": Option(
        "SECONDS", "a call's total deadline (default: 120)", number(float, 0.001, 86400), "float"
    ),
    "retries": Option("N", "retries of a failed call (default: 3)", number(int, 0), "int"),
    "budget": Option("USD", "start no live call once this is spent", number(float, 0), "float"),
    "max_error_rate": Option(
        "SHARE", "of provider failures, in a live run", number(float, 0, 1), "float"
    ),
    "shard": Option("I/N", "run one of N stable parts of the rows", shard),
    "gate": Option("GATE", "strict (default) or paired", one_of("strict", "paired")),
    "prune": Option("", "delete recordings of rows that are gone", bool, "bool"),
    "json": Option("FILE", "write the run record", str),
    "markdown": Option("FILE", "write a summary for a pull request", str),
    "base": Option("FILE", "compare this run with that run record, in every output", str),
    "demo": Option("", "label a replay DEMO MODE (cached)", bool, "bool"),
    "cassettes": Option("DIR", "where recordings are kept (default: cassettes)", str),
}
INI_LISTS = {
    "prices": "lines of MODEL = INPUT, OUTPUT in USD per million tokens",
    "passthrough": "services that stay live in replay, as HOST or HOST:PORT",
    "frozen": "services that answer from their recordings in live and rerecord too",
    "ignore": "patterns of changing text that requests are not matched on",
    "redact": "patterns of personal data to keep out of everything written",
    "decision_models": "further model ids that speak the Decisions API",
    "headers": "further response headers that cassettes keep",
    "keys": "further environment variables that get a stand-in key in replay",
}


def flag(name: str) -> str:
    return f"--eval-{name.replace('_', '-')}"


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("evals", "evals of LLM applications")
    for name, option in OPTIONS.items():
        if option.ini_type == "bool":
            group.addoption(flag(name), action="store_true", default=None, help=option.help)
        else:
            action = "append" if option.ini_type == "args" else "store"
            group.addoption(flag(name), action=action, metavar=option.metavar, help=option.help)
        parser.addini(f"eval_{name}", option.help, type=option.ini_type, default=None)
    for name, help in INI_LISTS.items():
        parser.addini(f"eval_{name}", help, type="linelist")


def given(config: pytest.Config, name: str) -> Any:
    return on_command_line(config, f"eval_{name}")


def on_command_line(config: pytest.Config, name: str) -> Any:
    """While conftest files are imported, `config.option` has only the defaults."""
    parsed = config.option if hasattr(config.option, "file_or_dir") else config.known_args_namespace
    return getattr(parsed, name, None)


def read_settings(config: pytest.Config) -> Settings:
    values: dict[str, Any] = {"cassettes": config.rootpath / "cassettes"}
    for name, option in OPTIONS.items():
        value = given(config, name)
        source, folder = flag(name), config.invocation_params.dir
        if value is None:
            source, folder = f"eval_{name}", config.rootpath
            try:
                value = config.getini(source)
            except (TypeError, ValueError) as problem:
                raise pytest.UsageError(f"{source} in the ini file: {problem}") from None
        if value is None or value == "":
            continue
        try:
            values[name] = option.read(value)
        except ValueError as problem:
            shown = "" if name == "base_url" else f", not {value!r}"  # it may hold a key
            raise pytest.UsageError(f"{source} takes {problem}{shown}.") from None
        if option.metavar in ("FILE", "DIR"):
            values[name] = folder / type(folder)(value).expanduser()
    if values.pop("dry_run", False):
        asked = values.get("mode", "replay")
        values |= {"mode": "replay", "dry_run": "record" if asked == "replay" else asked}
    return Settings(**values, **{name: config.getini(f"eval_{name}") for name in INI_LISTS})


def baseline_update(config: pytest.Config) -> Literal["all", "new"] | None:
    """Which rows syrupy's options ask to accept."""
    if getattr(config.option, "update_new_snapshots_only", False):
        return "new"
    return "all" if getattr(config.option, "update_snapshots", False) else None


def snapshot_folder(config: pytest.Config) -> str:
    return str(config.getoption("snapshot_dirname", "__snapshots__"))


def is_narrowed(config: pytest.Config) -> bool:
    """Whether the command line leaves out tests that a plain `pytest` would run."""
    selectors = ("keyword", "markexpr", "file_or_dir", "deselect", "ignore", "ignore_glob", "lf")
    return any(on_command_line(config, name) for name in selectors)


def refuse_moved_root(config: pytest.Config) -> None:
    """pytest picks its root dir before it knows that a word is an option's value, not a test."""
    here, args = config.invocation_params.dir, config.invocation_params.args
    if (
        config.rootpath == here
        or not (here / "cassettes").is_dir()
        or on_command_line(config, "rootdir")
    ):
        return
    for option, value in pairwise(map(str, args)):
        takes_file = option in ("--eval-json", "--eval-markdown", "--eval-base", "--html")
        if takes_file and (here / value).exists() and not (config.rootpath / "cassettes").is_dir():
            raise pytest.UsageError(
                f"pytest took {value} for a test path, and so looks for settings and cassettes in "
                f"{config.rootpath}. Write {option}={value}, with an equals sign."
            )


def rerun_options(config: pytest.Config) -> list[str]:
    """What was given on the command line that decides which rows exist and what they ask."""
    options = [f"--override-ini={text}" for text in config.option.override_ini or ()]
    for name in ("model", "judge", "customer", "base_url", "repeat", "timeout", "cassettes"):
        value = given(config, name) or []
        options += [f"{flag(name)}={v}" for v in (value if isinstance(value, list) else [value])]
    return options


def launcher(config: pytest.Config) -> str:
    """What starts this same pytest from the folder that it was started in."""
    here, script = config.invocation_params.dir, Path(sys.executable).with_name("pytest")
    # `python -m pytest` lets tests import from that folder, as a test file in it would.
    by_module = Path(sys.argv[0]).name == "__main__.py" and not any(here.glob("test_*.py"))
    program, rest = (Path(sys.executable), ["-m", "pytest"]) if by_module else (script, [])
    on_path = shutil.which(program.name)
    if program.is_relative_to(config.rootpath) and not (
        on_path and Path(on_path).parent == program.parent
    ):
        return shlex.join([Path(os.path.relpath(program, here)).as_posix(), *rest])
    return shlex.join([program.name, *rest])


def command(config: pytest.Config, nodeids: list[str], mode: str) -> str:
    """The command that runs these tests in a mode, from the folder that pytest was started in."""
    here, targets = config.invocation_params.dir, []
    for file, separator, name in (nodeid.partition("::") for nodeid in nodeids):
        targets.append(os.path.relpath(config.rootpath / file, here) + separator + name)
    return shlex.join(["pytest", *targets, *rerun_options(config), f"--eval-mode={mode}"])
