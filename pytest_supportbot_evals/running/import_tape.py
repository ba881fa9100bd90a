"""A cassette for the model calls that an application makes while an eval file imports it."""

from __future__ import annotations

from functools import partial

import pytest

from ..context import Scope
from ..options import command
from ..recording.recorder import Recorder
from ..recording.tape import Tape
from ..scorers.score import Scoresheet

# One for all eval files, as whichever comes first does the import.
IMPORTS_CASSETTE = "_fixtures/_imports.json"


def import_scope(recorder: Recorder, config: pytest.Config) -> Scope:
    path = f"{recorder.settings.cassettes}/{IMPORTS_CASSETTE}"
    tape = Tape(recorder, path, {"scope": "import"}, partial(command, config, []))
    tape.at_import = True
    return Scope(tape, Scoresheet(graded=False))
