"""Another binding of libcurl."""

from __future__ import annotations

from typing import Any

from ..patching import Patches
from .pycurl import set_option


def install(curl: Any, patches: Patches) -> None:
    patches.wrap(curl.Curl, "setopt", set_option)
