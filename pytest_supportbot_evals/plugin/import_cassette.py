"""A cassette for the model calls that an application makes while an eval file imports it."""

from __future__ import annotations

from functools import partial

import pytest

from ..recording.run_context import RunContext
from ..recording.scope import Scope
from ..recording.session import RecordingSession
from .options import command

# One for all eval files, as whichever comes first does the import.
IMPORTS_CASSETTE = "_fixtures/_imports.json"


def import_scope(context: RunContext, config: pytest.Config) -> Scope:
    path = f"{context.settings.cassettes}/{IMPORTS_CASSETTE}"
    recording = RecordingSession(context, path, {"scope": "import"}, partial(command, config, []))
    recording.at_import = True
    return Scope(recording)
