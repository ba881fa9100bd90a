"""A cassette of its own for each wider-scoped fixture that a suite uses."""

from __future__ import annotations

from collections.abc import Generator
from functools import partial
from typing import Any

import pytest

from ..core.errors import Blocked, EvalError
from ..core.files import digest, portable_name
from ..core.plain import plain
from ..core.wording import listed
from ..recording.run_context import RunContext
from ..recording.scope import Scope
from ..recording.shared_session import SharedSession
from .fixture_users import FixtureUsers
from .internals import remember_failure
from .options import command, is_narrowed
from .suite import Suite


class FixtureCassettes:
    def __init__(self, context: RunContext, suites: list[Suite], recorded: FixtureUsers) -> None:
        self.context, self.suites, self.recorded = context, suites, recorded
        self.users: dict[pytest.FixtureDef[Any], Suite] = {}
        for suite in suites:
            for fixture in suite.definitions:
                if fixture not in self.users or self.users[fixture].marker.live:
                    self.users[fixture] = suite
        self.running: Suite | None = None
        self.faults: dict[pytest.FixtureDef[Any], BaseException] = {}
        self.params: dict[str, list[str]] = {}

    def fault_for(self, suite: Suite) -> BaseException | None:
        return next((f for fixture, f in self.faults.items() if fixture in suite.definitions), None)

    def cassette_for(self, fixture: pytest.FixtureDef[Any], request: Any) -> str:
        """A file for each place that it is set up in, and for each parameter that it rests on."""
        place = fixture.baseid if request.node is request.session else request.node.nodeid
        folders = place.replace(".py", "").replace("::", "/").split("/")
        inherited = [part for name in fixture.argnames for part in self.params.get(name, ())]
        own = []
        if hasattr(request, "param"):
            param = plain(request.param)
            opaque = isinstance(param, str) and not isinstance(request.param, str)
            own = [str(request.param_index if opaque else param)]
        params = self.params[fixture.argname] = own + inherited
        extends = [f"in {fixture.baseid}"] if fixture.argname in fixture.argnames else []
        name = "-".join([fixture.argname, *extends, *map(digest, params)])
        parts = [portable_name(part) for part in (*folders, name) if part not in ("", ".")]
        return f"_fixtures/{'/'.join(parts)}.json"

    def new_recording(
        self, fixture: pytest.FixtureDef[Any], request: Any, cassette: str
    ) -> SharedSession:
        suite = self.users[fixture]
        path = None if suite.marker.live else f"{self.context.settings.cassettes}/{cassette}"
        about = {"fixture": fixture.argname, "scope": fixture.scope}
        rerun = partial(command, request.config, [suite.test])
        recording = SharedSession(self.context, path, about, rerun)
        if path and recording.mode in ("record", "rerecord"):
            self.keep_in_step(recording, fixture, request)
        return recording

    def keep_in_step(
        self, recording: SharedSession, fixture: pytest.FixtureDef[Any], request: Any
    ) -> None:
        """New answers would leave the recordings of the rows that do not run stale."""
        within = "" if request.node is request.session else request.node.nodeid.removeprefix(".")
        tests = [s.test for s in self.suites if fixture in s.definitions and not s.marker.live]
        old = self.context.folder.readable(recording.path or "")
        named = old and old.about.get("used_by")
        users = self.recorded.joined(named, [test for test in tests if test.startswith(within)])
        recording.about["used_by"] = users
        if not old or recording.mode != "rerecord":
            return
        left_out = self.recorded.left_out(users)
        if left_out or (not named and is_narrowed(request.config)):
            recording.keep_answers()
            self.context.notes.append(
                f"The fixture `{fixture.argname}` kept its recorded answers, because rows of "
                f"{listed(left_out) or 'other tests'} depend on them and did not run. To replace "
                "those answers, rerecord every row, model and repeat that uses it in one run."
            )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, Any, Any]:
        __tracebackhide__ = True
        if self.running and fixturedef.scope != "function":  # also one asked for at run time
            self.users.setdefault(fixturedef, self.running)
            self.running.definitions.add(fixturedef)
        if fixturedef.scope == "function" or fixturedef not in self.users:
            return (yield)
        cassette = self.cassette_for(fixturedef, request)
        recording = self.new_recording(fixturedef, request, cassette)
        scope = Scope(recording)
        scope.shares_threads = True
        set_up = False

        def after_teardown() -> None:
            scope.__exit__()
            recording.settle()
            reported = self.faults.pop(fixturedef, None)
            recording.save(whole=set_up and not recording.fault())
            if (fault := recording.fault()) and not reported:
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
            remember_failure(fixturedef, request, problem)
            raise problem from None
        finally:
            request.addfinalizer(scope.__enter__)
            if fault := recording.fault():
                self.faults[fixturedef] = fault
            recording.save(whole=False)
