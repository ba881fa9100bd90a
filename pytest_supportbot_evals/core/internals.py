"""Every use of another package's private interface. pytest's are in plugin/internals.py."""

from typing import Any


def keep_genai_on_httpx(genai: Any, patches: Any) -> None:
    """Its async client switches to aiohttp, which is not recorded, whenever that is installed."""
    patches.set(genai._api_client, "has_aiohttp", False)
