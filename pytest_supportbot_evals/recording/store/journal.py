"""Answers that have arrived for a row that is not over, in case the run is killed."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from ...core.files import digest
from .cassette import is_entry
from .packing import Entry

FOLDER = "_pending"


class Journal:
    """One line for each answer. Its request is left out, as a rerun has that again."""

    def __init__(self, cassettes: Path, cassette: str, *, shared: bool) -> None:
        self.folder = f"{cassettes}/{FOLDER}"
        name = digest(cassette.removeprefix(str(cassettes)), 16)
        self.path = f"{self.folder}/{name}{'.shared' * shared}.jsonl"

    def read(self, modes: tuple[str, ...]) -> dict[tuple[str, int], Entry]:
        """By the request's key, and by how many equal requests came before it."""
        found = {}
        with suppress(OSError), open(self.path, "rb") as lines:  # noqa: PTH123 - once a row
            for line in lines:
                with suppress(ValueError, TypeError):  # the last line may be half written
                    mode, key, earlier, entry = json.loads(line)
                    if mode in modes and is_entry(entry):
                        found[key, earlier] = entry
        return found

    def add(self, mode: str, key: str, earlier: int, entry: Entry) -> None:
        """A full disk is left for the cassette's own writing to report."""
        line = "\n" + json.dumps([mode, key, earlier, entry | {"request": {}}])
        with suppress(OSError):
            try:
                self.append(line)
            except FileNotFoundError:
                Path(self.folder).mkdir(parents=True, exist_ok=True)
                Path(self.folder, ".gitignore").write_bytes(b"*\n")
                self.append(line)

    def append(self, line: str) -> None:
        with open(self.path, "ab", buffering=0) as file:  # noqa: PTH123
            file.write(line.encode())

    def discard(self) -> None:
        with suppress(OSError):
            os.unlink(self.path)  # noqa: PTH108


def end_run(cassettes: Path) -> None:
    folder = cassettes / FOLDER
    with suppress(OSError):
        for path in folder.glob("*.shared.jsonl"):
            path.unlink()
        if not any(folder.glob("*.jsonl")):
            (folder / ".gitignore").unlink(missing_ok=True)
            folder.rmdir()
