"""Reading the calls that `packing` wrote."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain
from typing import Any

from .compact import FLOAT_CODES, unfold_stream, unpack_vector
from .packing import MARKERS, Entry, check_of
from .parts import FOLDER, Parts

EDITED = "was edited, or merged line by line, after it was recorded"
LOST = "\ufffd"  # stands where a part could not be read
CONTAINERS = (dict, list)


class Unpacker:
    """A call that cannot be trusted is kept, with `unusable` saying why, and is never replayed."""

    def __init__(self, parts: Parts | None) -> None:
        self.parts = parts
        self.calls: list[Entry] = []
        self.previous_check = ""
        self.unusable: str | None = None

    def add(self, entry: Entry) -> None:
        check, request = entry.pop("check"), entry["request"]
        self.unusable = None if check == check_of(request, self.previous_check) else EDITED
        self.previous_check = check
        entry["request"] = self.value(request)
        if entry.pop("compacted", False):
            entry["response"] = self.value(entry["response"])
        if self.unusable:
            entry["unusable"] = self.unusable
        self.calls.append(entry)

    def value(self, value: Any) -> Any:
        """Changes `value` in place."""
        if type(value) is dict:
            for name, item in value.items():
                if name in MARKERS:
                    return self.expanded(name, item, value)
                if type(item) in CONTAINERS:
                    value[name] = self.value(item)
        elif type(value) is list:
            for index, item in enumerate(value):
                if type(item) in CONTAINERS:
                    value[index] = self.value(item)
        return value

    def expanded(self, marker: str, argument: Any, whole: dict[str, Any]) -> Any:
        if marker == "$same":
            number, *steps = steps_of(argument)
            found: Any = self.calls[int(number)]
            flaw = found.get("unusable") if steps[0] == "request" else None
            try:
                for step in steps:
                    found = found[int(step) if type(found) is list else step]
                found = found[slice(*whole["slice"])] if "slice" in whole else found
            except (LookupError, TypeError, ValueError):
                found, flaw = LOST, flaw or EDITED
            # A write that quotes the customer must not be sent again because a prompt is lost.
            if flaw and (flaw == EDITED or type(found) is not str or LOST in found):
                self.unusable = self.unusable or flaw
            return found
        if marker == "$join":
            pieces = self.value(argument)
            is_text = all(type(piece) is str for piece in pieces)
            return "".join(pieces) if is_text else list(chain.from_iterable(pieces))
        if marker == "$shared":
            return self.shared(argument)
        if marker in FLOAT_CODES:
            return unpack_vector(marker, argument)
        return unfold_stream(argument) if marker == "$stream" else argument

    def shared(self, name: str) -> Any:
        try:
            if not self.parts:
                raise LookupError(name)
            return self.parts.get(name)
        except LookupError:
            flaw = f"needs {FOLDER}/{name}.json, which is missing or was changed"
            self.unusable = self.unusable or flaw
            return LOST


@lru_cache(1024)
def steps_of(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
