"""The files that the options ask for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

from ..files import write_atomically
from ..plugin import SETTINGS
from ..results.storage import save_record

if TYPE_CHECKING:
    from ..results.record import RunRecord


def write_outputs(record: RunRecord, config: pytest.Config) -> None:
    settings = config.stash[SETTINGS]
    if settings.json:
        save_record(record, settings.json)
    if settings.markdown:
        from ..reports.markdown import render_markdown

        write_atomically(settings.markdown, render_markdown(record))
