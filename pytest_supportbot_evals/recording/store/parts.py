"""What many cassettes have in common, each in a file that is named by its content."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...core.files import digest
from .layout import flat

FOLDER = "_shared"
NAME = r"(?:prompts|files)/[0-9a-f]{12}"
REFERENCE = re.compile(rf'"\$shared": ?"({NAME})"'.encode())


class Parts:
    def __init__(self, cassettes: Path, write: Callable[[Path, str], None]) -> None:
        self.folder, self.write = cassettes / FOLDER, write
        self.get = lru_cache(256)(self.read)
        self.intact: set[str] = set()

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def read(self, name: str) -> Any:
        """Raises LookupError if it is gone or changed: git may merge two prompts into one file."""
        try:
            content = json.loads(self.path(name).read_bytes()) if re.fullmatch(NAME, name) else {}
            value = "\n".join(content["text"]) if "text" in content else content["value"]
        except (OSError, ValueError, TypeError):
            raise LookupError(name) from None
        if name != name_of(value, name.partition("/")[0]):
            raise LookupError(name)
        return value

    def put(self, value: Any, kind: str) -> str:
        name = name_of(value, kind)
        if name in self.intact and self.path(name).exists():
            return name
        try:
            self.read(name)
        except LookupError:
            content = {"text": value.split("\n")} if isinstance(value, str) else {"value": value}
            text = json.dumps({"format": 2, **content}, indent=1, ensure_ascii=False)
            self.write(self.path(name), text + "\n")
        self.intact.add(name)
        return name

    def names(self) -> set[str]:
        found = (f"{path.parent.name}/{path.stem}" for path in self.folder.glob("*/*.json"))
        return {name for name in found if re.fullmatch(NAME, name)}


def name_of(value: Any, kind: str) -> str:
    return f"{kind}/{digest('text' + value if isinstance(value, str) else flat(value), 12)}"


def referred_to(raw: bytes) -> set[str]:
    """Read from the bytes, so that a conflicted or damaged cassette keeps its parts too."""
    return {name.decode() for name in REFERENCE.findall(raw)}
