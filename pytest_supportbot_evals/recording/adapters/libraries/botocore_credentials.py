"""boto3 signs each request, so a replay with no AWS credentials gets stand-ins."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...stand_in_keys import STAND_IN, replaying
from ..patching import Patches


def install(module: Any, patches: Patches) -> None:
    def load_credentials(original: Callable[..., Any], resolver: Any) -> Any:
        found = original(resolver)
        return module.Credentials(STAND_IN, STAND_IN) if not found and replaying() else found

    patches.wrap(module.CredentialResolver, "load_credentials", load_credentials)
