"""The one path by which credentials and personal data are taken out of text."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .errors import EvalError
from .personal import ANY_MASK, MASK, Found, PersonalData
from .remnants import Remnants
from .secrets import Secret, Secrets, in_environment

# Numbers under these names are measurements. Any other long number may be a card or a phone.
FIGURES = re.compile(r"(?i:tokens?|count|duration)$|^(created(_at)?|usage\w*|metrics|embeddings?)$")
SMALLEST_IDENTIFIER = 10_000

Rewrite = Callable[[str], str]
RewriteNumber = Callable[[str], str | None]
as_json = json.JSONEncoder(check_circular=False).encode


def map_strings(value: Any, rewrite: Rewrite) -> Any:
    """A copy of JSON data with every string rewritten, keys too."""
    return map_values(value, rewrite, None)


def map_values(value: Any, text: Rewrite, number: RewriteNumber | None) -> Any:
    """`number` is given the digits of each number that could identify someone, and may mask it."""
    if isinstance(value, str):
        return text(value)
    if isinstance(value, list):
        return [map_values(item, text, number) for item in value]
    if isinstance(value, dict):
        return {
            text(key): map_values(item, text, number and (None if is_figure(key, item) else number))
            for key, item in value.items()
        }
    if number and type(value) in (int, float) and abs(value) >= SMALLEST_IDENTIFIER:
        return (value % 1 == 0 and number(str(int(value)))) or value
    return value


def is_figure(name: str, value: Any) -> bool:
    return not isinstance(value, str) and bool(FIGURES.search(name))


def compile_patterns(option: str, patterns: Iterable[str]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as problem:
        raise EvalError(
            f"{option}: {problem.pattern!r} is not a regular expression ({problem.msg})."
        ) from None


def plain_mask(found: Found) -> str:
    return MASK


class Redactor:
    """Knows the credentials seen so far, and the user's `eval_redact` patterns.

    What it notices in a failure changes only `printed` and `data`, which are for outputs.
    Requests are matched on what is `stored`, which must not depend on which rows failed before.
    """

    def __init__(self, personal: Sequence[str] = ()) -> None:
        self.personal = PersonalData(compile_patterns("eval_redact", personal))
        self.secrets = Secrets()
        self.noticed_secrets = Secrets()
        self.remnants = Remnants()

    @property
    def version(self) -> int:
        """Changes whenever the same text might be redacted differently."""
        return len(self.secrets) + len(self.personal.stand_ins)

    def learn(self, secret: str) -> None:
        self.secrets.learn(secret)

    def learn_all(self, secrets: Iterable[Secret]) -> None:
        self.secrets.learn_all(secrets)

    def learn_environment(self) -> None:
        self.learn_all(in_environment())

    def notice(self, value: Any) -> None:
        """Remember the personal values in this data, as a message may show it cut short."""
        for personal in self.personal_values(value):
            if not ANY_MASK.fullmatch(personal):
                self.remnants.learn(personal)

    def text(self, text: str, mask: Callable[[Found], str] = plain_mask) -> str:
        text = self.secrets.masked(text)
        return self.personal.rewrite(text, mask) if self.personal else text

    def stored(self, value: Any, mask: Callable[[Found], str] = plain_mask) -> Any:
        """The same object, if it is known at a glance that it holds nothing private."""
        if self.personal:
            return map_values(
                value, lambda text: self.text(text, mask), lambda n: self.number(n, mask)
            )
        if self.secrets and self.secrets.found_in(as_json(value)):
            return map_strings(value, self.secrets.masked)
        return value

    def number(self, digits: str, mask: Callable[[Found], str]) -> str | None:
        masked = self.personal.rewrite(digits, mask)
        return None if masked == digits else masked

    def printed(self, text: str) -> str:
        """For messages, tracebacks and logs, which may hold only a part of a private value."""
        text = self.noticed_secrets.masked(self.text(text))
        text = self.noticed_secrets.without_fragments(self.secrets.without_fragments(text))
        return self.remnants.masked(text)

    def data(self, value: Any) -> Any:
        """Data for the run record and the reports, which may quote messages."""
        value = self.stored(value)
        if self.remnants.heads or self.noticed_secrets:
            return map_strings(value, self.without_noticed)
        return value

    def without_noticed(self, text: str) -> str:
        return (
            self.printed(text)
            if "..." in text or "…" in text
            else self.noticed_secrets.masked(text)
        )

    def personal_values(self, value: Any) -> list[str]:
        """What each mask stands for, in the order of the sorted keys."""
        values: list[str] = []

        def collect(found: Found) -> str:
            values.append(found.value)
            return MASK

        if self.personal:
            self.stored(json.loads(json.dumps(value, sort_keys=True)), collect)
        return values
