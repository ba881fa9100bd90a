"""The one path by which credentials and personal data are taken out of text."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, quote_plus

from .errors import EvalError

MASK = "[redacted]"
REFERENCE = re.compile(r"\[redacted:([\w.]+)\]")
SHORTEST_SECRET = 8
FRAGMENT = 10
LONG_WORD = re.compile(rf"\S{{{FRAGMENT},}}")
NO_SECRET = {"anything", "changeme", "lm-studio", "not-needed", "password", "postgres", MASK}
SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")

Rewrite = Callable[[str], str]


def map_strings(value: Any, rewrite: Rewrite) -> Any:
    """A copy of JSON data with every string rewritten, keys too."""
    if isinstance(value, str):
        return rewrite(value)
    if isinstance(value, list):
        return [map_strings(item, rewrite) for item in value]
    if isinstance(value, dict):
        return {rewrite(key): map_strings(item, rewrite) for key, item in value.items()}
    return value


def compile_patterns(option: str, patterns: Iterable[str]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as problem:
        raise EvalError(
            f"{option}: {problem.pattern!r} is not a regular expression ({problem.msg})."
        ) from None


class Redactor:
    """Knows the credentials seen so far, and the user's `eval_redact` patterns."""

    def __init__(self, personal: Sequence[str] = ()) -> None:
        self.personal = compile_patterns("eval_redact", personal)
        # Each secret's spellings, filed by their first characters. Only ever added to.
        self.secrets: dict[str, set[str]] = {}
        self.fragments: set[str] = set()

    def learn(self, secret: str) -> None:
        secret = secret.strip()
        if len(secret) < SHORTEST_SECRET or secret.lower() in NO_SECRET:
            return
        if secret in self.secrets.get(secret[:SHORTEST_SECRET], ()):
            return
        if any(map(str.isdigit, secret)):  # parts of a key made of words would be found in prose
            self.fragments.update(secret[at : at + FRAGMENT] for at in range(len(secret)))
        for spelling in (secret, quote(secret, ""), quote_plus(secret), json.dumps(secret)[1:-1]):
            self.secrets.setdefault(spelling[:SHORTEST_SECRET], set()).add(spelling)

    def learn_all(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            self.learn(secret)

    def learn_environment(self) -> None:
        for name, value in os.environ.items():
            looks_random = len(value) >= 16 and not value.isalpha() and not value.startswith("/")
            if name.endswith("API_KEY") or (SECRET_VARIABLE.search(name) and looks_random):
                self.learn(value)

    def secrets_in(self, text: str) -> list[str]:
        """Longest first. The time does not grow with the secrets, of which each row may add one."""
        if len(self.secrets) < 200:
            starts = [start for start in list(self.secrets) if start in text]
        else:
            windows = (text[i : i + SHORTEST_SECRET] for i in range(len(text)))
            starts = list({window for window in windows if window in self.secrets})
        found = (secret for start in starts for secret in list(self.secrets[start]))
        return sorted((secret for secret in found if secret in text), key=len, reverse=True)

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets_in(text):
            text = text.replace(secret, MASK)
        return text

    def text(self, text: str, names: Mapping[str, str] | None = None) -> str:
        """A personal value that has one of `names` becomes a reference, which `restore` reads."""
        text = self.without_secrets(text)
        pieces, position = [], 0
        for start, end in self.personal_spans(text):
            name = names and names.get(text[start:end])
            pieces += [text[position:start], f"[redacted:{name}]" if name else MASK]
            position = end
        return "".join(pieces) + text[position:]

    def data(self, value: Any) -> Any:
        if self.personal or (self.secrets and self.secrets_in(json.dumps(value))):
            return map_strings(value, self.text)
        return value

    def printed(self, text: str) -> str:
        """Also takes out parts of a secret, which is what is left of one in a shortened message."""
        text = self.text(text)
        return LONG_WORD.sub(self.without_fragments, text) if self.fragments else text

    def without_fragments(self, match: re.Match[str]) -> str:
        word, position = match[0], 0
        pieces: list[str] = []
        for at in range(len(word) - FRAGMENT + 1):
            if word[at : at + FRAGMENT] in self.fragments:
                if at > position or not pieces:
                    pieces += [word[position:at], MASK]
                position = at + FRAGMENT
        return "".join(pieces) + word[position:]

    def personal_spans(self, text: str) -> list[tuple[int, int]]:
        """Matches of the patterns, and masks already there, with overlaps joined."""
        if not self.personal:
            return []
        patterns = [*self.personal, re.compile(re.escape(MASK))]
        found = sorted(m.span() for p in patterns for m in p.finditer(text) if m.group())
        spans: list[tuple[int, int]] = []
        for start, end in found:
            if spans and start < spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans

    def personal_values(self, request: Any) -> list[str]:
        """What each mask in a stored request stands for. A replay has these values again."""
        values: list[str] = []

        def collect(text: str) -> str:
            text = self.without_secrets(text)
            values.extend(text[start:end] for start, end in self.personal_spans(text))
            return text

        if self.personal:
            map_strings(json.loads(json.dumps(request, sort_keys=True)), collect)
        return values


def restore(text: str, values: Mapping[str, str]) -> str:
    return REFERENCE.sub(lambda reference: values.get(reference[1], MASK), text)
