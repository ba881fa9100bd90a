"""What a row prints and logs: scrubbed, and held back while the row runs ahead of its item."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..core.redaction import Redactor
from ..recording.adapters.patching import Patches
from ..recording.scope import inherited
from ..scoring.score import RowScope

HeldOutput = list[Callable[[], object]]


class HoldingScope(RowScope):
    held_output: HeldOutput | None = None


def held_by_row() -> HeldOutput | None:
    scope = inherited.get()
    return scope.held_output if isinstance(scope, HoldingScope) else None


def route_streams(patches: Patches, redactor: Redactor) -> None:
    """pytest swaps `sys.stdout` between phases, so each stream object gets the patch."""

    def write(name: str, original: Callable[[str], int], text: str) -> int:
        if (held := held_by_row()) is not None:
            held.append(lambda: getattr(sys, name).write(text))
        else:
            original(redactor.text(text) if isinstance(text, str) else text)
        return len(text)

    for name in ("stdout", "stderr"):
        with suppress(AttributeError, TypeError):
            patches.wrap(getattr(sys, name), "write", partial(write, name))


def route_logs(patches: Patches, redactor: Redactor) -> None:
    def handle(original: Callable[..., None], logger: Any, record: logging.LogRecord) -> None:
        held = held_by_row()
        with suppress(Exception):  # logging has its own way to report a bad format
            message = record.getMessage()
            if (scrubbed := redactor.printed(message)) != message or held is not None:
                record.msg, record.args = scrubbed, ()
            if record.exc_info:
                trace = logging.Formatter().formatException(record.exc_info)
                record.exc_text = redactor.printed(trace)
        if held is None:
            original(logger, record)
        else:
            held.append(partial(original, logger, record))

    patches.wrap(logging.Logger, "callHandlers", handle)
