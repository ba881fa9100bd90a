"""A cassette of its own for each wider-scoped fixture that a suite uses."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from ..context import Scope
from ..errors import Blocked, EvalError
from ..files import portable_name
from ..options import command
from ..recording.recorder import Recorder
from ..recording.tape import Tape
from ..scorers.score import Scoresheet
from .suite import Suite


class FixtureTapes:
    def __init__(self, recorder: Recorder, suites: list[Suite]) -> None:
        self.recorder = recorder
        self.users: dict[pytest.FixtureDef[Any], Suite] = {}
        for suite in suites:
            for fixture in suite.definitions:
                if fixture not in self.users or self.users[fixture].marker.live:
                    self.users[fixture] = suite
        self.faults: dict[pytest.FixtureDef[Any], BaseException] = {}
        self.saved: dict[str, str] = {}

    def fault_for(self, suite: Suite) -> BaseException | None:
        return next((f for fixture, f in self.faults.items() if fixture in suite.definitions), None)

    def new_tape(self, fixture: pytest.FixtureDef[Any], request: Any) -> tuple[str, Tape]:
        suite, node = self.users[fixture], request.node
        place = "" if node is request.session else node.nodeid.replace(".py", "").replace("::", "/")
        # Two files may each have a session fixture of one name.
        owner = f"{fixture.baseid} " if node is request.session and fixture.baseid else ""
        name = owner + fixture.argname + (f" {request.param_index}" * hasattr(request, "param"))
        folders = [portable_name(part) for part in place.split("/") if part]
        cassette = "/".join(["_fixtures", *folders, f"{portable_name(name)}.json"])
        path = None if suite.marker.live else f"{self.recorder.settings.cassettes}/{cassette}"
        about = {"fixture": fixture.argname, "scope": fixture.scope}
        config = request.config
        return cassette, Tape(
            self.recorder, path, about, lambda m: command(config, [suite.test], m)
        )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, Any, Any]:
        __tracebackhide__ = True
        if fixturedef.scope == "function" or fixturedef not in self.users:
            return (yield)
        cassette, tape = self.new_tape(fixturedef, request)
        scope = Scope(tape, Scoresheet())
        set_up = False

        def save(*, whole: bool) -> None:
            if text := tape.save(whole=whole):
                self.saved[cassette] = text

        def after_teardown() -> None:
            scope.__exit__()
            tape.settle()
            reported = self.faults.pop(fixturedef, None)
            save(whole=set_up and not tape.fault())
            if (fault := tape.fault()) and not reported:
                pytest.fail(f"In the teardown of `{fixturedef.argname}`: {fault}", pytrace=False)

        request.addfinalizer(after_teardown)  # finalizers run last to first
        try:
            with scope:
                value = yield
            set_up = True
            return value
        except Blocked as blocked:
            # pytest remembers only an Exception as the result of a fixture.
            problem = EvalError(str(blocked), reason=blocked.reason)
            fixturedef.cached_result = (None, fixturedef.cache_key(request), (problem, None))  # type: ignore[arg-type]
            raise problem from None
        finally:
            request.addfinalizer(scope.__enter__)
            if fault := tape.fault():
                self.faults[fixturedef] = fault
            if tape.mode == "record":
                save(whole=False)
