"""Which server a model id goes to, and with which key."""

from __future__ import annotations

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..core.errors import FatalModelError
from ..providers.formats import CHAT
from ..providers.wire_format import WireFormat

OPENROUTER = "https://openrouter.ai/api/v1"
OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Route:
    model_id: str
    model: str  # as the server knows it
    provider: str
    base_url: str
    key_variable: str | None  # the key itself is never held, so that no traceback can show it
    priced_as: str | None  # the provider's address in the price table

    def url(self, api: WireFormat) -> str:
        parts = urlsplit(self.base_url)
        path = parts.path.rstrip("/")
        if api is CHAT:
            path += "/chat/completions"
        elif self.provider == "OpenRouter" or path.endswith("/api/v1"):
            path = path.removesuffix("/v1") + "/alpha/decisions"
        else:
            path += "/systemone"
        return parts._replace(path=path).geturl()

    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()

    def require_key(self) -> None:
        if self.provider in ("OpenAI", "OpenRouter") and not self.key():
            raise FatalModelError(
                f"{self.model_id} runs on {self.provider}, and {self.key_variable} is not set. "
                "Set it, or use a local model (--eval-model=ollama:NAME, or --eval-base-url=URL).",
                reason="missing key",
            )


def route_for(model_id: str, base_url: str | None) -> Route:
    prefix, _, name = model_id.partition(":")
    if prefix == "ollama":
        return Route(model_id, name, "Ollama", ollama_url(), None, None)
    if prefix == "openai":
        url = os.environ.get("OPENAI_BASE_URL") or OPENAI
        return Route(model_id, name, "OpenAI", url, "OPENAI_API_KEY", OPENAI)
    if base_url:
        return Route(model_id, model_id, "the server", base_url, "EVAL_API_KEY", base_url)
    url = os.environ.get("OPENROUTER_BASE_URL") or OPENROUTER
    return Route(model_id, model_id, "OpenRouter", url, "OPENROUTER_API_KEY", OPENROUTER)


def ollama_url() -> str:
    """OLLAMA_HOST may leave out the scheme, the port or the host."""
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/").removesuffix("/v1")
    if "://" not in host:
        parts = urlsplit(f"//{host}")
        name = parts.hostname if parts.hostname not in (None, "0.0.0.0", "::") else "127.0.0.1"
        name = f"[{name}]" if ":" in str(name) else name
        host = f"http://{name}:{parts.port or 11434}{parts.path}"
    return f"{host}/v1"
