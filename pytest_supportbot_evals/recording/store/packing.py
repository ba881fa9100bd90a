"""Writing calls so that nothing is stored twice. `unpacking` reads them back.

In place of a value there may be one of these:

    {"$shared": NAME}                      a file in _shared
    {"$same": POINTER, "slice": [I, J]}    a value in an earlier call, or a slice of it
    {"$join": [...]}                       texts, or lists, end to end
    {"$stream": [...]}                     a stream's lines
    {"$float32": B64}, {"$float64": B64}   a list of numbers
    {"$literal": {...}}                    data that has one of these keys itself
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from itertools import groupby
from os.path import commonprefix
from typing import Any, Literal

from ...core.exact import exact_form
from .compact import fold_stream, pack_vector
from .parts import Parts

Entry = dict[str, Any]
# A `prompt` is the same in every row. An `opening` message may be a template around the input.
Place = Literal["prompt", "opening", "other"]

MARKERS = {"$shared", "$same", "$join", "$stream", "$float32", "$float64", "$literal"}
PROMPT_FIELDS = {"system", "instructions", "systemInstruction", "system_instruction", "preamble"}
DEFINITIONS = {"tools", "functions", "toolConfig", "response_format", "output_config", "questions"}
CONVERSATIONS = {"messages", "contents", "input"}
# The shortest text that is worth a pointer, a file or lines of its own, and a file if it is binary.
WORTH_A_POINTER, WORTH_A_FILE, BINARY_IN_REQUEST, ANY_IN_RESPONSE = 24, 100, 1000, 32_000

sorted_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def check_of(packed_request: Any, previous: str) -> str:
    """Ties a request to its answer. A merge by lines could pair it with another branch's."""
    return f"{zlib.crc32((previous + sorted_json(packed_request)).encode()):08x}"


class Packer:
    """For one file. With no `parts`, the file stands alone."""

    def __init__(self, parts: Parts | None, row_input: str = "") -> None:
        self.parts, self.row_input = parts, row_input
        self.texts: dict[str, str] = {}  # where each was first seen
        self.numbers: dict[bytes, int] = {}  # one for each distinct item of a list
        self.lists: dict[str, list[int]] = {}
        self.items: dict[int, tuple[str, int]] = {}  # the list that last held each, and where
        self.long_texts: dict[str, tuple[str, str]] = {}  # the last one under each name
        self.packed: list[Entry] = []

    def add(self, entry: Entry) -> None:
        self.here = f"calls/{len(self.packed)}/"
        self.of_model = "model" in entry
        request = self.value(entry["request"], self.here + "request", "opening", outermost=True)
        packed = entry | {"request": request}
        if "response" in entry:
            self.compacted = False
            packed["response"] = self.response(entry["response"], self.here + "response")
            if self.compacted:
                packed["compacted"] = True
        packed["check"] = check_of(request, self.packed[-1]["check"] if self.packed else "")
        self.packed.append(packed)

    def value(self, value: Any, at: str, place: Place, *, outermost: bool = False) -> Any:
        """A list is `outermost` if it is in no other, as a conversation is."""
        if isinstance(value, str):
            return value if len(value) < WORTH_A_POINTER else self.text(value, at, place)
        if isinstance(value, list):
            if outermost and value and isinstance(value[0], dict | str) and place != "prompt":
                return self.conversation(value, at)
            return pack_vector(value) or [
                self.value(item, f"{at}/{index}", place) for index, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        if not MARKERS.isdisjoint(value):
            return {"$literal": value}
        place = "prompt" if is_instruction(value) else place
        return {
            name: self.shared(item)
            if outermost and name in DEFINITIONS and self.is_worth_sharing(item)
            else self.value(
                item,
                f"{at}/{step(name)}",
                "prompt" if outermost and name in PROMPT_FIELDS else place,
                outermost=outermost,
            )
            for name, item in value.items()
        }

    def conversation(self, items: list[Any], at: str) -> Any:
        numbers = [self.numbers.setdefault(exact_form(item), len(self.numbers)) for item in items]
        sources = list(self.sources(numbers))
        self.lists[at] = numbers
        self.items.update((numbers[index], (at, index)) for index in reversed(range(len(items))))
        opening = not any(sources) and at.rpartition("/")[2] in CONVERSATIONS
        pieces = list(self.opening(items, at) if opening else self.continued(items, sources, at))
        return pieces[0] if len(pieces) == 1 else {"$join": pieces}

    def sources(self, numbers: list[int]) -> Iterator[tuple[str, int] | None]:
        """Where an earlier call has each item: if possible, right after the item before it."""
        source = None
        for number in numbers:
            if source and self.lists[source[0]][source[1] + 1 : source[1] + 2] == [number]:
                source = source[0], source[1] + 1
            elif (source := self.items.get(number)) and source[0].startswith(self.here):
                source = None
            yield source

    def opening(self, items: list[Any], at: str) -> Iterator[Any]:
        """What comes between the instructions and the last message is taken for examples."""
        first = next((i for i, item in enumerate(items) if not is_instruction(item)), len(items))
        examples = items[first:-1] if isinstance(items[0], dict) else []

        def packed(index: int) -> Any:
            alone = len(examples) == 1 and index == first
            return self.value(items[index], f"{at}/{index}", "prompt" if alone else "opening")

        if len(examples) > 1 and self.is_worth_sharing(examples):
            instructions = [packed(index) for index in range(first)]
            yield from filter(None, [instructions, self.shared(examples), [packed(len(items) - 1)]])
        else:
            yield [packed(index) for index in range(len(items))]

    def continued(self, items: list[Any], sources: list[Any], at: str) -> Iterator[Any]:
        def origin(index: int) -> tuple[str, int] | None:
            source = sources[index]
            return (source[0], source[1] - index) if source else None

        for source, group in groupby(range(len(items)), key=origin):
            run = list(group)
            if source:
                yield {"$same": source[0], "slice": [source[1] + run[0], source[1] + run[-1] + 1]}
            else:
                yield [self.value(items[index], f"{at}/{index}", "other") for index in run]

    def text(self, text: str, at: str, place: Place) -> Any:
        if not (seen := self.texts.setdefault(text, at)).startswith(self.here):
            return {"$same": seen}
        if len(text) < WORTH_A_FILE:
            return text
        if self.parts and len(text) >= BINARY_IN_REQUEST and " " not in text:
            return self.shared(text, "files")
        head, length = self.known_start(text, at) or self.prompt_start(text, place) or (None, 0)
        pieces = [head] * bool(head) + text[length:].splitlines(keepends=True)
        return pieces[0] if len(pieces) == 1 else {"$join": pieces}

    def known_start(self, text: str, at: str) -> tuple[Any, int] | None:
        """A transcript that is sent as one text grows at its end."""
        name = at.removeprefix(self.here)
        earlier, pointer = self.long_texts.get(name, ("", ""))
        self.long_texts[name] = text, at
        same = earlier if text.startswith(earlier) else commonprefix([earlier, text])  # noqa: RUF071
        if len(same) < WORTH_A_FILE:
            return None
        return {"$same": pointer, "slice": [0, len(same)]}, len(same)

    def prompt_start(self, text: str, place: Place) -> tuple[Any, int] | None:
        """The prompt ends at the line that holds the row's own input."""
        if not (self.parts and self.of_model) or place == "other":
            return None
        if self.row_input and (found := text.rfind(self.row_input)) >= 0:
            end = text.rfind("\n", 0, found) + 1 or found
        else:
            end = len(text) if place == "prompt" else 0
        return (self.shared(text[:end]), end) if end >= WORTH_A_FILE else None

    def is_worth_sharing(self, value: Any) -> bool:
        return bool(self.parts and self.of_model) and len(exact_form(value)) >= WORTH_A_FILE

    def shared(self, value: Any, kind: str = "prompts") -> dict[str, str]:
        assert self.parts is not None
        return {"$shared": self.parts.put(value, kind)}

    def response(self, value: Any, at: str) -> Any:
        """A reply stays as it came, but for what is bulky."""
        short: Any = None
        if isinstance(value, str):
            if len(value) >= WORTH_A_POINTER:
                self.texts.setdefault(value, at)
            if self.parts and len(value) >= ANY_IN_RESPONSE:
                short = self.shared(value, "files")
        elif isinstance(value, dict):
            if MARKERS.isdisjoint(value):
                return {k: self.response(item, f"{at}/{step(k)}") for k, item in value.items()}
            short = {"$literal": value}
        elif isinstance(value, list):
            if at == self.here + "response/lines" and all(isinstance(x, str) for x in value):
                short = (pieces := fold_stream(value)) and {"$stream": pieces}
            elif not (short := pack_vector(value)):
                return [self.response(item, f"{at}/{index}") for index, item in enumerate(value)]
        self.compacted |= bool(short)
        return short or value


def is_instruction(message: Any) -> bool:
    return isinstance(message, dict) and message.get("role") in ("system", "developer")


def step(name: str) -> str:
    """A key as a part of a JSON pointer."""
    return name.replace("~", "~0").replace("/", "~1")
