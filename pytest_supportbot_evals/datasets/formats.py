"""Opens a file and hands it to the reader of its format."""

from __future__ import annotations

import json
import re
from pathlib import Path

from .delimited import delimited_rows
from .json_rows import json_rows
from .rows import MAX_BYTES, BadData, RawRow, Wanted, collected, too_large

DELIMITED = (".csv", ".tsv")
TABLES = (*DELIMITED, ".xlsx")
JSON = (".jsonl", ".ndjson", ".json")
YAML = (".yaml", ".yml")
CODE_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)  # as copied from a chat or a README


def read_rows(path: Path, wanted: Wanted, suffixes: tuple[str, ...]) -> list[RawRow]:
    suffix = path.suffix.lower()
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise BadData("it is not a file. Give the path of one file.")
        if suffix not in suffixes:
            raise BadData(f"this kind of file is not read. Save it as {', '.join(suffixes)}.")
        if not size:
            return []
        if size > MAX_BYTES:
            raise too_large("is larger")
        with path.open("rb") as file:
            refuse_lfs_pointer(file.read(100).decode("utf-8-sig", "replace"))
        if suffix == ".xlsx":
            from .workbook import workbook_rows

            return workbook_rows(path, wanted)
        text = read_text(path)
    except OSError as problem:
        raise BadData(f"it cannot be read ({problem.strerror}). Check the path {path}") from None
    if suffix in YAML:
        from .yaml_rows import yaml_rows

        return collected(yaml_rows(text, wanted))
    return collected(json_rows(text, wanted)) if suffix in JSON else delimited_rows(text, wanted)


def refuse_lfs_pointer(start: str) -> None:
    if start.startswith("version https://git-lfs.github.com/spec/"):
        raise BadData(
            "it is a Git LFS pointer, and its content was not downloaded. Run `git lfs pull`. "
            "In GitHub Actions, give actions/checkout `lfs: true`."
        )


def line_unit(path: Path) -> str:
    return "row" if path.suffix.lower() == ".xlsx" else "line"


def read_text(path: Path) -> str:
    """UTF-8, or the UTF-16 that Excel and Notepad call Unicode, with any line ends as \\n."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    try:
        text = path.read_text(encoding)
    except UnicodeDecodeError as problem:
        raise BadData(
            'the text is not UTF-8. Save the file with the UTF-8 encoding ("CSV UTF-8" in Excel).',
            problem.object.count(b"\n", 0, problem.start) + 1,
        ) from None
    return fenced[1] if (fenced := CODE_FENCE.fullmatch(text)) else text
