"""Programs that a row starts. We cannot see their calls, so in replay they get no real key."""

from __future__ import annotations

import atexit
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import PurePath
from typing import Any

from ..scope import IN_ANOTHER_PROCESS, Scope, inherited, runs_live
from ..stand_in_keys import withheld_keys
from .network_guard import guarding
from .patching import Patches
from .threads import Carried

# The standard library and SDKs run these to learn about the machine.
CALL_NO_MODEL = {"uname", "file", "git", "ldconfig", "gcc", "ld", "objdump", "ver", "sw_vers"}


def install(patches: Patches) -> None:
    watch_forks()
    patches.wrap(subprocess.Popen, "__init__", popen)
    patches.wrap(os, "system", system)
    patches.wrap(atexit, "register", at_exit)
    for name in ("posix_spawn", "posix_spawnp"):
        if hasattr(os, name):
            patches.wrap(os, name, posix_spawn)


def note(scope: Scope, command: Any) -> None:
    words = [command] if isinstance(command, str | bytes | os.PathLike) else command
    first = os.fsdecode(words[0]) if isinstance(words, list | tuple) and words else ""
    # Only the name, as the arguments may hold a secret.
    name = next((PurePath(word).name for word in first.split() if "=" not in word), "")
    if name not in CALL_NO_MODEL:
        scope.session.run.budget.unseen.add(f"the program {name}".strip())


def without_keys(scope: Scope, environment: Any) -> Any:
    if scope.session.mode != "replay":
        return environment
    given = os.environ if environment is None else environment
    given = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
    return given | withheld_keys(given, scope.session.settings.keys)


def popen(original: Callable[..., None], process: Any, args: Any, *more: Any, **named: Any) -> None:
    if scope := guarding():
        note(scope, args)
        named["env"] = without_keys(scope, named.get("env"))
    original(process, args, *more, **named)


def posix_spawn(original: Callable[..., int], path: Any, argv: Any, env: Any, **named: Any) -> int:
    if scope := guarding():
        note(scope, path)
        env = without_keys(scope, env)
    return original(path, argv, env, **named)


def system(original: Callable[..., int], command: Any) -> int:
    if not (scope := guarding()):
        return original(command)
    note(scope, command)
    with keys_withheld(scope):
        return original(command)


starting: list[Scope] = []
starting_lock = threading.Lock()


@contextmanager
def keys_withheld(scope: Scope) -> Iterator[None]:
    """From the environment that a child inherits, which `os.environ` is only a copy of."""
    replaying = scope.session.mode == "replay"
    withheld = withheld_keys(os.environ, scope.session.settings.keys) if replaying else {}
    with starting_lock:
        starting.append(scope)
        for name, stand_in in withheld.items():
            os.putenv(name, stand_in)
    try:
        yield
    finally:
        with starting_lock:
            starting.remove(scope)
            for name in () if starting else withheld.keys() & os.environ.keys():
                os.putenv(name, os.environ[name])


@cache
def watch_forks() -> None:
    def in_parent() -> None:
        if (scope := guarding()) and runs_live(scope):
            scope.session.run.budget.unseen.add("a worker process")

    def in_child() -> None:
        if (scope := guarding()) and not runs_live(scope):
            scope.refusal, scope.session.run.budget.halted = IN_ANOTHER_PROCESS, True
            os.environ.update(without_keys(scope, None) or {})

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=in_parent, after_in_child=in_child)


def at_exit(original: Callable[..., Any], function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """What a row leaves to run at exit stays under its rules."""
    scope = inherited.get()
    original(Carried(function) if scope and not scope.shares_threads else function, *args, **kwargs)
    return function
