"""`recorded`: a cassette for what is not HTTP."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

from ..core.errors import EvalError
from ..core.plain import plain
from . import credentials
from .call import Call
from .scope import current, enclosing_call
from .values import decode, encode

P = ParamSpec("P")
R = TypeVar("R")


def recorded(function: Callable[P, R]) -> Callable[P, R]:
    """Keep the function's arguments and result in the row's cassette, and replay them.

    Outside a golden test the function runs as it is, so application code can be decorated.
    """
    if isinstance(function, partial):  # so that the arguments given so far are matched too
        return partial(recorded(function.func), *function.args, **function.keywords)
    name = getattr(function, "__qualname__", type(function).__qualname__)

    positions = positional_names(function)

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> Any:
        if not (call := begin(name, positions, args, kwargs)):
            return function(*args, **kwargs)
        if not call.live:
            return returned(call, call.replay(decode))
        with running(call):
            return finish(call, function(*args, **kwargs))

    @wraps(function)
    async def run_async(*args: P.args, **kwargs: P.kwargs) -> Any:
        start = cast("Callable[P, Any]", function)
        if not (call := begin(name, positions, args, kwargs)):
            return await start(*args, **kwargs)
        if not call.live:
            return returned(call, call.replay(decode))
        with running(call):
            return finish(call, await start(*args, **kwargs))

    return cast("Callable[P, R]", run_async if inspect.iscoroutinefunction(function) else run)


def positional_names(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # some built-ins have no signature
        return []
    return [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]


def begin(
    name: str, positions: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Call | None:
    """Arguments go by name, so that it is no matter how they are passed, and a key is known."""
    if not (scope := current()):
        return None
    named = {positions[n] if n < len(positions) else str(n): arg for n, arg in enumerate(args)}
    if named.keys() & kwargs.keys():
        named = {str(n): arg for n, arg in enumerate(args)}
    request = {"function": name, "arguments": plain(named | kwargs)}
    frozen = scope.session.run.is_frozen_function(name)
    return scope.session.begin("function", request, frozen=frozen)


@contextmanager
def running(call: Call) -> Iterator[None]:
    token = enclosing_call.set(call)
    try:
        yield
    except Exception as problem:
        message = (
            f"The recorded function {call.request['function']} raised {problem!r}. An exception "
            "is not recorded: if it is an answer, such as 'not found', return a value for it."
        )
        failure = EvalError(message, reason="recorded function failed")
        call.fail(problem if isinstance(problem, EvalError) else failure)
        raise
    finally:
        enclosing_call.reset(token)


def finish(call: Call, result: R) -> R:
    stored = encode(result) if call.session.mode != "live" and not call.enclosed else None
    call.session.run.redactor.learn_all(credentials.in_body(stored))
    call.finish(stored)
    return returned(call, result)


def returned(call: Call, result: R) -> R:
    call.returned = plain(result)
    return result
