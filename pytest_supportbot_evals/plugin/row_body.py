"""Calling a row's test function, with pytest's fixtures or with the row's own."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any

from ..core.errors import EvalError
from .row_fixtures import RowFixtures, run_without_loop

if TYPE_CHECKING:
    from .row_run import RowRun

RunAsync = Callable[[Coroutine[Any, Any, Any]], Any]


def run_body(run: RowRun, run_async: RunAsync | None) -> None:
    __tracebackhide__ = True
    returned = run.item.obj(**{name: run.item.funcargs[name] for name in run.suite.arguments})
    refuse_returned(run_async(returned) if run_async else returned)


def run_with_own_fixtures(run: RowRun, shared: Mapping[str, Any], run_async: RunAsync) -> None:
    """`shared` are the fixtures of an item of the suite that pytest has set up."""
    __tracebackhide__ = True

    async def wait_here(step: Awaitable[Any]) -> Any:
        return await step

    async def wait_on_loop(step: Awaitable[Any]) -> Any:
        return run_async(wait_here(step))

    suite, params = run.suite, run.item.callspec.params
    given = {name: shared[name] for name, f in suite.fixtures.items() if f.scope != "function"}
    given |= {name: params[name] for name in suite.parameters} | run.own_fixtures()
    if inspect.iscoroutinefunction(run.function):  # in one task, which anyio's cancel scopes need
        run_async(phases(run, RowFixtures(run.item, given, wait_here)))
    else:
        run_without_loop(phases(run, RowFixtures(run.item, given, wait_on_loop)))


async def phases(run: RowRun, fixtures: RowFixtures) -> None:
    """Set-up, body and teardown. Each tells the row what it raised, and then raises it."""
    __tracebackhide__ = True
    run.after_report = fixtures.after_report
    try:
        try:
            for fixture in run.suite.row_fixtures or ():
                await fixtures.value(fixture.argname)
            arguments = {name: await fixtures.value(name) for name in run.suite.arguments}
        except BaseException as raised:
            run.body_ended = True
            run.fixture_raised(raised, set_up=True)
            raise
        try:
            returned = run.function(**arguments)
            refuse_returned(
                await fixtures.wait(returned) if inspect.iscoroutine(returned) else returned
            )
        except BaseException as raised:
            run.end_body(raised)
            raise
        run.end_body(None)
    finally:
        try:
            await fixtures.tear_down()
        except BaseException as raised:
            run.fixture_raised(raised, set_up=False)
            raise


def refuse_returned(returned: object) -> None:
    if returned is not None:
        raise EvalError(
            f"The test returned a {type(returned).__name__}, which checks nothing. "
            "Use `assert` in place of `return` or `yield`.",
            reason="test returned a value",
        )
