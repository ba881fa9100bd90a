"""libcurl connects in C, where the network guard does not see it."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ..network_guard import check
from ..patching import Patches

CURLOPT_URL = 10002


def install(pycurl: Any, patches: Patches) -> None:
    class Curl(pycurl.Curl):  # type: ignore[misc]
        """The original is written in C, and cannot be patched."""

    patches.wrap(Curl, "setopt", set_option)
    patches.set(pycurl, "Curl", Curl)


def set_option(
    original: Callable[..., Any], curl: Any, option: int, value: Any, **more: Any
) -> Any:
    if option == CURLOPT_URL and value:
        url = os.fsdecode(value)
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.hostname:
            check(parts.hostname, parts.port or (443 if parts.scheme == "https" else 80))
    return original(curl, option, value, **more)
