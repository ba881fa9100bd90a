"""What to tell the user when a call is refused."""

from __future__ import annotations

import os
import re
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ..core.redaction import map_strings
from .addresses import as_entry, canonical, written

if TYPE_CHECKING:
    from .call import Call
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
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
# What an application makes anew in each run. Of two that start alike, the longer comes first.
CHANGING = {
    "a UUID": r"\b[\da-fA-F]{8}(?:-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12}\b",
    "a date": r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?",
    "a date in figures": r"\b\d\d?[/.]\d\d?[/.]\d{4}\b",
    "a date in words": rf"\b(?:\d\d? {MONTH}|{MONTH} \d\d?(?:st|nd|rd|th)?),? \d{{4}}",
    "a weekday": r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b",
    "a time of day": r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?",
}
DOWNLOAD = re.compile(r"\.(tiktoken|bpe|onnx|tar\.gz)$|/encodings/|/resolve/|nltk_data/")
APPLICATION_CACHE = (
    "If the row has been recorded, it did not make this call then. The likely cause is an "
    "application cache that answered in its place: switch that off in tests before you record."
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


def for_changing_text(recorded: dict[str, Any], sent: dict[str, Any]) -> list[str]:
    """The `eval_ignore` line, if one would make the two requests match."""

    def match_without(kinds: list[str]) -> bool:
        blank = partial(re.compile("|".join(CHANGING[kind] for kind in kinds)).sub, "[ignored]")
        return bool(map_strings(recorded, blank) == map_strings(sent, blank))

    needed = list(CHANGING)
    if recorded == sent or not match_without(needed):
        return []
    for kind in reversed(CHANGING):
        if (others := [each for each in needed if each != kind]) and match_without(others):
            needed = others
    return [
        f"It differs only by {' and '.join(needed)}. If the answer does not depend on that, add "
        "this line to the ini file, and the recording will match:",
        f"  eval_ignore = {'|'.join(CHANGING[kind] for kind in needed)}",
    ]


def for_download(call: Call) -> str | None:
    if not (call.request.get("method") == "GET" and DOWNLOAD.search(path := call.request["path"])):
        return None
    library = "tiktoken" if "tiktoken" in path or "/encodings/" in path else "a library"
    return (
        f"It is a download that {library} keeps in a cache on disk. A machine that has the file "
        "skips it, so recording there again will not help. Allow it, or fill the cache first"
        + (" (TIKTOKEN_CACHE_DIR names its folder)." if library == "tiktoken" else ".")
    )


def for_service(call: Call) -> list[str]:
    if call.model or not call.server or serves_a_model(call.session, *call.server):
        return []
    return [
        "To keep this service live instead, add this line to the ini file:",
        f"  eval_passthrough = {as_entry(*call.server)}",
    ]
