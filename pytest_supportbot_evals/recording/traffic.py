"""What a row's calls sent and got back, in the form that core/traffic.py describes.

This runs for every call of every row, so it reads only what is new in a conversation. Text is
redacted before it is cut or split, as no pattern would match a part of a private value.
"""

from __future__ import annotations

import json
import re
from collections import deque
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.files import digest
from ..core.plain import as_text
from ..providers.formats import prompt_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.redaction import Redactor
    from ..core.traffic import Message, Shared, Traffic
    from ..providers.prompt import Prompt
    from .call import Call

LONGEST_WHOLE = 400  # a longer prompt is stored by paragraphs, as it may be a filled-in template
LONGEST_TEXT = 100_000
PARAGRAPH = re.compile(r".{40,2000}?(?:\n\n|\Z)|.{1,2000}", re.DOTALL)
OPEN_CONVERSATIONS = 8
RECENT_VALUES = 100
# A key has no digits, so that no pattern for a card or a phone number can match it.
NO_DIGITS = str.maketrans("0123456789", "ghijklmnop")


class Earlier(NamedTuple):
    span: int
    prompt: Prompt
    traffic: Traffic


class Stored(NamedTuple):
    given: Any
    key: str
    entries: Shared  # all that the key needs


class TrafficReader:
    """Reads one row's calls in order. `shared` gathers what their keys stand for."""

    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self.shared: Shared = {}
        self.recent = _recently_shared(redactor, redactor.version)
        self.conversations: deque[Earlier] = deque(maxlen=OPEN_CONVERSATIONS)

    def read(self, call: Call, span: int) -> Traffic:
        request, prompt = call.request, None
        if call.model:
            is_http = call.kind == "http"
            prompt = (
                prompt_of(request.get("json"), request["path"]) if is_http else prompt_of(request)
            )
        traffic = self.model_call(call, prompt, span) if prompt else self.other_call(call)
        if call.error:
            traffic["result"] = str(call.error)
        return traffic

    def model_call(self, call: Call, prompt: Prompt, span: int) -> Traffic:
        earlier = next((each for each in self.conversations if _extends(prompt, each.prompt)), None)
        traffic = self.continued(prompt, earlier) if earlier else self.opened(prompt)
        if earlier and prompt.tools == earlier.prompt.tools:
            if "tools" in earlier.traffic:
                traffic["tools"] = earlier.traffic["tools"]
        elif prompt.tools:
            traffic["tools"] = self.share(prompt.tools, prompt.tool_list)
        if settings := prompt.settings():
            traffic["settings"] = self.share(settings, prompt.settings)
        if reply := call.reply:
            traffic["reply"] = {"role": "assistant", "content": reply.text}
            if reply.tool_calls:
                traffic["reply"]["tool_calls"] = [asked.plain() for asked in reply.tool_calls]
        self.conversations.appendleft(Earlier(span, prompt, traffic))
        return traffic

    def opened(self, prompt: Prompt) -> Traffic:
        """The last message is the row's own. Those before it are likely to be in other rows too."""
        messages = prompt.messages()
        own = [_split(self.redactor, last, self.shared) for last in messages[-1:]]
        return {"messages": [*map(self.share, messages[:-1]), *own]}

    def continued(self, prompt: Prompt, earlier: Earlier) -> Traffic:
        reply = earlier.traffic.get("reply")
        new: list[Any] = prompt.messages(len(earlier.prompt.turns))
        for place, message in enumerate(new):
            if message == reply:
                new[place] = earlier.span
            elif len(message["content"]) > LONGEST_TEXT:
                message["content"] = self.bounded(message["content"])
        return {"follows": earlier.span, "messages": new}

    def other_call(self, call: Call) -> Traffic:
        if call.kind == "function":
            sent, received = call.request["arguments"], call.returned
        else:
            sent = {k: v for k, v in call.request.items() if k not in ("method", "host", "path")}
            sent = sent["json"] if sent.keys() == {"json"} else sent or None
            received = call.response and _response(call.response)
        return {"arguments": self.bounded(sent), "result": self.bounded(received)}

    def bounded(self, value: Any) -> Any:
        if len(as_text(value)) <= LONGEST_TEXT:
            return value
        return _cut(as_text(self.redactor.data(value)))

    def share(self, given: Any, read: Callable[[], Any] | None = None) -> str:
        """The key of what `read` makes of `given`, or of `given` itself if it is a message."""
        found = next((each for each in self.recent if each.given == given), None)
        if found is None:
            entries: Shared = {}
            value = self.redactor.data(read() if read else _split(self.redactor, given, entries))
            key = _key(json.dumps(value))
            self.recent.append(found := Stored(given, key, entries | {key: value}))
        self.shared.update(found.entries)
        return found.key


@lru_cache(maxsize=2)
def _recently_shared(redactor: Redactor, version: int) -> deque[Stored]:
    """To compare a prompt with the last few is far quicker than to redact and hash it."""
    return deque(maxlen=RECENT_VALUES)


def _extends(prompt: Prompt, earlier: Prompt) -> bool:
    turns = earlier.turns
    return bool(turns) and prompt.turns[: len(turns)] == turns and prompt.system == earlier.system


def _split(redactor: Redactor, message: Any, shared: Shared) -> Message:
    whole: Message = message
    if len(whole["content"]) <= LONGEST_WHOLE:
        return whole
    paragraphs = PARAGRAPH.findall(_cut(redactor.data(whole["content"])))
    keys = list(map(_key, paragraphs))
    shared.update(zip(keys, paragraphs, strict=True))
    return {**whole, "content": "", "parts": keys}


def _key(text: str) -> str:
    return digest(text, 14).translate(NO_DIGITS)


def _cut(text: str) -> str:
    over = len(text) - LONGEST_TEXT
    return f"{text[:LONGEST_TEXT]}… [cut: {over:,} more characters]" if over > 0 else text


def _response(response: dict[str, Any]) -> dict[str, Any]:
    body = response.get("json", response.get("text", "\n".join(response.get("lines", ()))))
    if "base64" in response:
        body = "[binary data]"
    elif "text" in response:
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    return {"status": response.get("status"), "body": body}
