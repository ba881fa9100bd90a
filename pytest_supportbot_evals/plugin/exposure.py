"""The private values that a failure's message or traceback may show, whole or cut short."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import islice
from traceback import walk_tb
from typing import Any

from ..core.redaction import Redactor
from ..core.secrets import in_address
from ..recording.credentials import is_secret

OWN_PACKAGES = ("_pytest", "pluggy", __name__.partition(".")[0])
MOST_VALUES = 2000  # of one frame
DEEPEST = 4


def notice_failure(redactor: Redactor, raised: BaseException) -> None:
    """pytest prints arguments, locals and both sides of a comparison, all of which are locals."""
    for name, value in named_values(raised):
        if is_secret(name, value):
            redactor.noticed_secrets.learn(value)
        redactor.noticed_secrets.learn_all(in_address(value))
        redactor.notice(value)


def named_values(raised: BaseException) -> Iterator[tuple[str, str]]:
    problems, seen = [raised], set()
    while problems:
        if id(problem := problems.pop()) in seen:
            continue
        seen.add(id(problem))
        problems += filter(None, (problem.__cause__, problem.__context__))
        problems += problem.exceptions if isinstance(problem, BaseExceptionGroup) else ()
        for frame in {frame for frame, _ in walk_tb(problem.__traceback__)}:
            if str(frame.f_globals.get("__name__")).partition(".")[0] not in OWN_PACKAGES:
                yield from texts_in(dict(frame.f_locals))


def texts_in(variables: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The shallowest first, as those are what a shortened repr has room for."""
    waiting = deque((name, value, 0) for name, value in variables.items())
    for _ in range(MOST_VALUES):
        if not waiting:
            return
        name, value, depth = waiting.popleft()
        kind = type(value)  # isinstance() would wake a lazy proxy
        if issubclass(kind, str | bytes):
            yield name, str.__str__(value) if issubclass(kind, str) else value.decode("latin-1")
        elif depth < DEEPEST:
            inside = islice(contents(name, value), MOST_VALUES - min(len(waiting), MOST_VALUES))
            waiting.extend((str(key), item, depth + 1) for key, item in inside)


def contents(name: str, value: Any) -> list[tuple[Any, Any]]:
    kind: Any = type(value)
    try:
        if issubclass(kind, dict):
            return list(islice(dict.items(value), MOST_VALUES))
        if issubclass(kind, list | tuple | set | frozenset):
            names = getattr(kind, "_fields", None) or [name] * MOST_VALUES
            return list(zip(names, value, strict=False))
        has_own_repr = kind.__module__ != "builtins" and kind.__repr__ is not object.__repr__
        return list(object.__getattribute__(value, "__dict__").items()) if has_own_repr else []
    except (AttributeError, RuntimeError):  # it has slots, or another thread is changing it
        return []
