"""What a row prints and logs: scrubbed, and held back while the row runs ahead of its item."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pytest

from ..core.redaction import Redactor
from ..recording.adapters.patching import Patches
from ..recording.scope import inherited
from ..scoring.score import RowScope
from .internals import live_log_handlers

Streams = dict[str, Any]
HeldOutput = list[Callable[[], object]]


class HoldingScope(RowScope):
    held_output: HeldOutput | None = None


def held_by_row() -> HeldOutput | None:
    scope = inherited.get()
    return scope.held_output if isinstance(scope, HoldingScope) else None


def current_streams() -> Streams:
    return {"stdout": sys.stdout, "stderr": sys.stderr}


def route_streams(patches: Patches, redactor: Redactor, streams: Streams) -> None:
    """pytest swaps `sys.stdout` between phases, so each stream object gets the patch."""

    def write(name: str, original: Callable[[str], int], text: str) -> int:
        if (held := held_by_row()) is not None:
            held.append(lambda: getattr(sys, name).write(text))
        else:
            original(redactor.text(text) if isinstance(text, str) else text)
        return len(text)

    for name, stream in streams.items():
        with suppress(AttributeError, TypeError):
            patches.wrap(stream, "write", partial(write, name))


def hold_logs(patches: Patches) -> None:
    def handle(original: Callable[..., None], logger: Any, record: logging.LogRecord) -> None:
        if (held := held_by_row()) is None:
            return original(logger, record)
        with suppress(Exception):  # logging has its own way to report a bad format
            record.msg, record.args = record.getMessage(), ()  # the arguments may yet change
        return held.append(partial(original, logger, record))

    patches.wrap(logging.Logger, "callHandlers", handle)


def redact_live_logs(patches: Patches, config: pytest.Config, redactor: Redactor) -> None:
    """Where pytest writes them out. The records stay as they are, or `caplog` would hide a leak."""
    for handler in live_log_handlers(config):
        patches.wrap(handler, "format", lambda format, record: redactor.printed(format(record)))
