"""The credentials that a run has seen, and where a text holds them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

from .personal import MASK

SHORTEST = 8
FRAGMENT = 10
LONG_WORD = re.compile(rf"\S{{{FRAGMENT},}}")
PLACEHOLDERS = {"anything", "changeme", "lm-studio", "not-needed", "password", "postgres", MASK}

SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
ADDRESS_VARIABLE = re.compile(r"HOOK|(URL|URI|ENDPOINT)$")
USER_INFO = re.compile(r"[\w+.:-]+?(://[^\s:/@]*:)([^\s/]+)(@[^\s@]*)")
# In a connection string: `host=db password=x` or `Server=db;Pwd=x`.
CONNECTION_FIELD = re.compile(r"(?i)(?<=[ ;?&])((?:password|pwd|accountkey)=)([^\s;&]+)")
CONNECTION_STRING = re.compile(r"[\w ]{1,30}=[^\n]*|jdbc:\S+")
WEBHOOK = re.compile(r"hooks?\b|/services/T\w+/B\w+/|/bot\d+:")
TOKEN_IN_PATH = re.compile(r"(?:(?<=/bot)\d+:|(?<=[^/]/))[\w-]{16,}(?=/|$)", re.ASCII)
LOOKS_RANDOM = re.compile(r"\d.*[a-zA-Z]|[a-zA-Z].*\d.*[a-zA-Z]|[A-Z].*[A-Z].*[A-Z].*[A-Z]")

# A secret, or one with the text before and after it.
Secret = str | tuple[str, str, str]


def in_environment() -> Iterator[Secret]:
    for name, value in list(os.environ.items()):
        looks_random = len(value) >= 16 and not value.isalpha() and not value.startswith("/")
        if name.endswith("API_KEY") or (SECRET_VARIABLE.search(name) and looks_random):
            yield value
        yield from in_address(value)
        if ADDRESS_VARIABLE.search(name) and value.startswith("http"):
            yield from tokens_in_path(value, last_only="HOOK" not in name)


def in_address(text: str) -> Iterator[Secret]:
    """The password of a URL or a connection string, or the token in a webhook's path."""
    if parts := USER_INFO.fullmatch(text):
        before, password, _ = parts.groups()
        yield from (password, unquote(password), (password, before, "@"))
    if "=" in text and CONNECTION_STRING.fullmatch(text):
        for name, password in CONNECTION_FIELD.findall(text):
            yield from (password, (password, name, ""))
    if text.startswith("http") and " " not in text and WEBHOOK.search(text):
        yield from tokens_in_path(text)


def tokens_in_path(url: str, *, last_only: bool = False) -> list[str]:
    path = url.partition("?")[0].rstrip("/")
    tokens = filter(LOOKS_RANDOM.search, TOKEN_IN_PATH.findall(path))
    return [token for token in tokens if not last_only or path.endswith(token)]


class Secrets:
    """Only ever added to. Its length tells whether a text that was clean still is."""

    def __init__(self) -> None:
        # What takes the place of each spelling, filed by the spelling's first characters.
        self.masks: dict[str, dict[str, str]] = {}
        self.fragments: set[str] = set()
        self.known: set[str] = set()

    def __len__(self) -> int:
        return len(self.known)

    def learn(self, secret: str, before: str = "", after: str = "") -> None:
        """A short password is a secret only between the text `before` and `after` it."""
        secret = secret.strip()
        whole = before + secret + after
        if len(whole) < SHORTEST or whole in self.known or whole.lower() in PLACEHOLDERS:
            return
        if whole == secret and any(map(str.isdigit, secret)):  # words would be found in prose
            self.fragments.update(secret[at : at + FRAGMENT] for at in range(len(secret)))
        escaped = json.dumps(secret)[1:-1]
        for spelled in (
            *(secret, quote(secret, ""), quote_plus(secret)),
            *(escaped, escaped.replace("/", "\\/"), json.dumps(escaped)[1:-1]),
        ):
            spelling = before + spelled + after
            self.masks.setdefault(spelling[:SHORTEST], {})[spelling] = before + MASK + after
        self.known.add(whole)

    def learn_all(self, secrets: Iterable[Secret]) -> None:
        for secret in secrets:
            self.learn(*((secret,) if isinstance(secret, str) else secret))

    def found_in(self, text: str) -> list[str]:
        """Longest first. The time does not grow with the secrets, of which each row may add one."""
        if len(self.masks) < 200:
            starts = [start for start in list(self.masks) if start in text]
        else:
            windows = (text[i : i + SHORTEST] for i in range(len(text)))
            starts = list({window for window in windows if window in self.masks})
        if not starts:
            return starts
        found = (secret for start in starts for secret in list(self.masks[start]))
        return sorted((secret for secret in found if secret in text), key=len, reverse=True)

    def masked(self, text: str) -> str:
        for secret in self.found_in(text):
            text = text.replace(secret, self.masks[secret[:SHORTEST]][secret])
        return text

    def without_fragments(self, text: str) -> str:
        """A part is what is left of a secret in a shortened message."""
        return LONG_WORD.sub(self.word_without_fragments, text) if self.fragments else text

    def word_without_fragments(self, match: re.Match[str]) -> str:
        word, position = match[0], 0
        pieces: list[str] = []
        for at in range(len(word) - FRAGMENT + 1):
            if word[at : at + FRAGMENT] in self.fragments:
                if at > position or not pieces:
                    pieces += [word[position:at], MASK]
                position = at + FRAGMENT
        return "".join(pieces) + word[position:]
