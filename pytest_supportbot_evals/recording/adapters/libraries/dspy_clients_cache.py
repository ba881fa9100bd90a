"""DSPy answers from a disk cache by default, which would leave a row with nothing to record."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....core.errors import EvalError
from ...scope import current, runs_live
from ..patching import Patches

CACHED = (
    "DSPy answered from its cache, so there is no new answer to record. Switch this application "
    "cache off with dspy.LM(..., cache=False), or empty it, and run the command again."
)


def install(module: Any, patches: Patches) -> None:
    patches.wrap(module.Cache, "get", get)
    patches.wrap(module.Cache, "put", put)


def get(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    scope = current()
    if not scope or runs_live(scope):
        return original(*args, **kwargs)
    if scope.session.mode == "rerecord" and original(*args, **kwargs) is not None:
        raise scope.session.blocked_by(EvalError(CACHED, reason="application cache"))
    return None  # the cassette is the cache


def put(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """A replayed answer may have masks in it, and must not be served to the application later."""
    if not ((scope := current()) and scope.session.mode == "replay"):
        original(*args, **kwargs)
