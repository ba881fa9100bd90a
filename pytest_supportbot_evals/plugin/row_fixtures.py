"""A row's own instances of its function-scoped fixtures.

pytest keeps one instance of a fixture at a time, so it cannot set up rows that overlap.
"""

from __future__ import annotations

import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator, Mapping
from functools import partial
from typing import Any, TypeVar

import pytest

from ..core.errors import EvalError
from .internals import Fixture, bound_function, find_fixtures, reads_test_reports, top_request
from .overlap import changes_the_process

T = TypeVar("T")
Wait = Callable[[Awaitable[Any]], Awaitable[Any]]
ENDED = object()


def run_without_loop(steps: Coroutine[Any, Any, T]) -> T:
    """The same steps serve sync and async rows. In a sync row, none of them waits for a loop."""
    __tracebackhide__ = True
    try:
        steps.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    steps.close()
    raise EvalError("request.getfixturevalue cannot await a fixture. Name it as an argument.")


class RowFixtures:
    """`given` has the values that need no set-up: parameters, ours and wider-scoped ones."""

    def __init__(self, item: pytest.Function, given: Mapping[str, Any], wait: Wait) -> None:
        self.item, self.given, self.wait = item, given, wait
        self.values: dict[Fixture, Any] = {}
        self.finalizers: list[Callable[[], object]] = []
        self.after_report: list[Callable[[], object]] = []

    async def value(self, name: str, asked_by: tuple[Fixture, ...] = ()) -> Any:
        __tracebackhide__ = True
        if name == "request":
            return RowRequest(self, asked_by)
        if name in self.given:
            return self.given[name]
        # A fixture that asks for its own name gets the one that it overrides.
        chain = [each for each in find_fixtures(self.item, name) if each not in asked_by]
        if not chain:
            raise EvalError(f"There is no fixture `{name}`.", reason="fixture not found")
        fixture = chain[-1]
        if fixture not in self.values:
            self.values[fixture] = await self.set_up(fixture, (*asked_by, fixture))
        return self.values[fixture]

    async def set_up(self, fixture: Fixture, path: tuple[Fixture, ...]) -> Any:
        __tracebackhide__ = True
        if fixture.scope != "function" or changes_the_process(fixture):
            raise EvalError(
                f"With golden(concurrent=True), request.getfixturevalue cannot set up "
                f"`{fixture.argname}`. Name it as an argument.",
                reason="fixture not found",
            )
        arguments = {name: await self.value(name, path) for name in fixture.argnames}
        function = bound_function(fixture, self.item)
        made = function(**arguments)
        if inspect.isgeneratorfunction(function):
            value = next(made)
            later = self.after_report if reads_test_reports(fixture) else self.finalizers
            later.append(partial(finish, fixture, made))
        elif inspect.isasyncgenfunction(function):
            value = await self.wait(anext(made))
            self.finalizers.append(partial(finish_async, fixture, made))
        else:
            value = await self.wait(made) if inspect.iscoroutinefunction(function) else made
        return value

    async def tear_down(self) -> None:
        """Last to first, and all of them even if some fail."""
        __tracebackhide__ = True
        failures: list[BaseException] = []
        while self.finalizers:
            try:
                if inspect.iscoroutine(pending := self.finalizers.pop()()):
                    await self.wait(pending)
            except BaseException as raised:
                failures.append(raised)
        if failures:
            raise BaseExceptionGroup("fixtures failed", failures) if failures[1:] else failures[0]


def finish(fixture: Fixture, steps: Generator[Any]) -> None:
    if next(steps, ENDED) is not ENDED:
        raise EvalError(f"The fixture `{fixture.argname}` has more than one `yield`.")


async def finish_async(fixture: Fixture, steps: AsyncGenerator[Any]) -> None:
    if await anext(steps, ENDED) is not ENDED:
        raise EvalError(f"The fixture `{fixture.argname}` has more than one `yield`.")


class RowRequest:
    """The `request` fixture. What does not concern set-up comes from pytest's own."""

    def __init__(self, fixtures: RowFixtures, path: tuple[Fixture, ...]) -> None:
        self._fixtures, self._path = fixtures, path
        self.fixturename = name = path[-1].argname if path else None
        callspec = fixtures.item.callspec
        if name in callspec.params:
            self.param, self.param_index = callspec.params[name], callspec.indices[name]

    def __getattr__(self, name: str) -> Any:
        return getattr(top_request(self._fixtures.item), name)

    def addfinalizer(self, finalizer: Callable[[], object]) -> None:
        self._fixtures.finalizers.append(finalizer)

    def getfixturevalue(self, argname: str) -> Any:
        return run_without_loop(self._fixtures.value(argname, self._path))
