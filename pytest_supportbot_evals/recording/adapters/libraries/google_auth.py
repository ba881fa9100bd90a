"""Vertex clients look for Google credentials, so a replay with none gets a stand-in."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from ...stand_in_keys import STAND_IN, replaying
from ..patching import Patches


def install(auth: Any, patches: Patches) -> None:
    patches.wrap(auth, "default", default)


def default(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        return original(*args, **kwargs)
    except import_module("google.auth.exceptions").DefaultCredentialsError:
        if not replaying():
            raise

    class StandIn(import_module("google.auth.credentials").Credentials):  # type: ignore[misc]
        def refresh(self, request: Any) -> None:
            self.token = STAND_IN

    return StandIn(), None
