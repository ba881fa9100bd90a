"""The model calls that an application makes while conftest and test files import it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING

import pytest

from ..core.errors import EvalError
from ..core.settings import Settings
from ..recording.adapters import hooks
from ..recording.scope import Scope
from .import_keys import ImportKeys
from .options import command, is_narrowed

if TYPE_CHECKING:
    from ..recording.run_context import RunContext
    from ..recording.session import RecordingSession

# One for all files, as whichever comes first does the import.
IMPORTS_CASSETTE = "_fixtures/_imports.json"


class Imports(Scope):
    """Open until collection ends. The first request loads the recorder, so most runs never do."""

    models_only = shares_threads = True

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config, self.settings = config, settings
        self.keys = ImportKeys(settings.keys)
        self.is_open = True
        hooks.hold()
        self.__enter__()
        config.add_cleanup(self.close)

    @cached_property
    def context(self) -> RunContext:
        """That of the whole run, so that calls at import count against its budget."""
        from ..core.budget import Budget
        from ..recording.run_context import RunContext

        context = RunContext(self.settings, Budget(self.settings.budget))
        context.passthrough.servers_since = 0
        return context

    @cached_property
    def session(self) -> RecordingSession:  # type: ignore[override]
        from ..recording.shared_session import SharedSession

        path, about = f"{self.settings.cassettes}/{IMPORTS_CASSETTE}", {"scope": "import"}
        session = SharedSession(self.context, path, about, partial(command, self.config, []))
        session.at_import = True
        if self.settings.shard or is_narrowed(self.config):
            session.keep_answers()
        return session

    def adopt(self, settings: Settings) -> None:
        """A conftest file may have changed the options."""
        if settings != self.settings:
            self.settings = settings
            vars(self).pop("context", None)
            vars(self).pop("session", None)

    def stand_in_for_keys(self) -> None:
        if self.settings.mode == "replay" and self.is_open:
            self.keys.set()

    @contextmanager
    def of_eval_file(self) -> Iterator[None]:
        self.stand_in_for_keys()
        self.keys.in_eval_file = True
        try:
            yield
        finally:
            self.keys.in_eval_file = False

    def save(self) -> None:
        self.keys.unset()
        if "session" in vars(self):
            self.session.settle()
            try:
                self.session.save(whole=True)
            except EvalError as problem:
                self.context.budget.stop(str(problem))

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.__exit__()
            self.save()
            hooks.release()
