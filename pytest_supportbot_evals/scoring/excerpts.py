"""Values cut short for a score's reason or detail."""

from __future__ import annotations

import json
from typing import Any

from ..core.plain import plain
from ..recording.scope import current

ABSENT: Any = type("Absent", (), {"__repr__": lambda _: "(missing)"})()


def shown(value: Any, most: int = 200, *, quoted: bool = True) -> str:
    """A value as JSON, on one line. A text that is not `quoted` keeps its backslashes."""
    if value is ABSENT:
        return repr(value)
    data = redacted(plain(value))
    text = json.dumps(data, ensure_ascii=False) if quoted else " ".join(str(data).splitlines())
    return text if len(text) <= most else f"{text[:most]}... ({len(text):,} characters)"


def redacted(value: Any) -> Any:
    """To be called before a cut, which could leave a part of a secret that no pattern matches."""
    return scope.session.run.redactor.data(value) if (scope := current()) else value
