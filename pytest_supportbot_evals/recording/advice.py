"""What to tell the user when a call is refused."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from .addresses import canonical, written

if TYPE_CHECKING:
    from .session import RecordingSession

MODEL_HOST = re.compile(
    r"(^|\.)(openai\.com|anthropic\.com|openrouter\.ai|mistral\.ai|cohere\.(com|ai)|groq\.com"
    r"|x\.ai|deepseek\.com|together\.(ai|xyz)|fireworks\.ai|perplexity\.ai|cerebras\.ai"
    r"|voyageai\.com|ollama\.com|typesafe\.ai|router\.huggingface\.co"
    r"|(openai|cognitiveservices|ai)\.azure\.com|bedrock[\w-]*\.[\w-]+\.(amazonaws\.com|api\.aws))$"
    r"|(generativelanguage|aiplatform)\.googleapis\.com$"
)
OLLAMA_PORT = 11434
MODEL_URL_VARIABLE = re.compile(
    r"(OPENAI|ANTHROPIC|GEMINI|VERTEX|MISTRAL|OLLAMA|BEDROCK|LLM)\w*(URL|BASE|HOST|ENDPOINT|RUNTIME)$"
)


def serves_a_model(session: RecordingSession, host: str, port: int | None) -> bool:
    if MODEL_HOST.search(host) or port == OLLAMA_PORT:
        return True
    urls = [url for name, url in os.environ.items() if MODEL_URL_VARIABLE.search(name)]
    for url in filter(None, [*urls, session.settings.base_url, *session.run.passthrough.models]):
        try:
            parts = urlsplit(url if "://" in url else f"//{url}")
            if canonical(parts.hostname or "") == canonical(host) and parts.port in (None, port):
                return True
        except ValueError:
            continue
    return False


def for_connection(session: RecordingSession, host: str, port: int | None) -> str:
    address = written(host, port)
    problem = (
        f"The test tried to reach {address} through a client that cannot be recorded "
        "(httpx, aiohttp, requests, urllib3 and urllib can be). "
    )
    if serves_a_model(session, host, port):
        return problem + (
            "A model is served there, so call it through one of those clients, or wrap the "
            "function that calls it in recorded(...)."
        )
    return problem + (
        "Wrap the function that uses the client in recorded(...). If this is a free service such "
        f"as your database, you can instead keep it live by adding {address} to eval_passthrough."
    )
