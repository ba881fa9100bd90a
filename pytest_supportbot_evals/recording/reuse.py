"""The answers that other cassettes hold, so that `record` pays for no call twice."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from .matching import Matcher
from .store.cassette import Cassette, Entry, answer_id
from .store.folder import CassetteFolder
from .track import by_key

About = dict[str, Any]

MOST_CANDIDATES = 8


class Namesake(NamedTuple):
    """A cassette of the same row: under a name that is gone, or in another test or variant."""

    path: str
    about: About
    left_over: bool


class Reuse:
    """Reads the whole folder, but only once a call is about to go live."""

    def __init__(
        self, folder: CassetteFolder, matcher: Matcher, is_left_over: Callable[[About], bool]
    ) -> None:
        self.folder, self.is_left_over = folder, is_left_over
        # Not `eval_ignore`d: between two rows, a date may be the whole difference.
        self.matcher = Matcher(matcher.redactor) if matcher.ignored else matcher
        self.lock = threading.RLock()
        self.built = False
        # The id of each answer by its request, its repeat and how many equal requests came before.
        self.answers: defaultdict[tuple[str, int, int], list[str]] = defaultdict(list)
        self.holders: defaultdict[str, list[str]] = defaultdict(list)
        self.replaced: set[str] = set()
        self.rows: defaultdict[tuple[Any, ...], list[Namesake]] = defaultdict(list)
        self.unsorted: list[tuple[str, About]] = []  # at import it is not known what is left over
        self.by_row: defaultdict[tuple[Any, Any], list[tuple[str, About]]] = defaultdict(list)
        self.overwritten: dict[str, Cassette] = {}
        self.read = lru_cache(64)(folder.readable)

    def build(self) -> None:
        with self.lock:
            if not self.built:
                for path in self.folder.paths():
                    if cassette := self.folder.readable(path):
                        self.add(path, cassette)
                self.built = True

    def add(self, path: str, cassette: Cassette) -> None:
        about = cassette.about
        of_models = (entry for entry in cassette.calls if "model" in entry)
        for key, entries in by_key(of_models, self.matcher).items():
            for earlier, entry in enumerate(entries):
                answer = answer_id(entry)
                if not self.holders[answer]:
                    self.answers[key, repeat_of(about), earlier].append(answer)
                self.holders[answer].append(path)
                self.replaced.update(entry.get("replaces", ()))
        if "id" in about:
            self.unsorted.append((path, about))
            self.by_row[about.get("test"), about["id"]].append((path, about))

    def saved(self, path: str, old: Cassette, new: Cassette) -> None:
        with self.lock:
            if not self.built:
                return
            self.read.cache_clear()
            if old.calls and old.about.get("input") != new.about.get("input"):
                # The rows may have been renumbered, so that these answers are now another's.
                self.overwritten[former := f"{path} before"] = old
                self.add(former, old)
            self.add(path, new)

    def cassette(self, path: str) -> Cassette:
        return self.overwritten.get(path) or self.read(path) or Cassette([])

    def namesakes(self, about: About, own_path: str) -> list[Namesake]:
        """The likeliest first."""
        if "id" not in about:
            return []
        with self.lock:
            self.build()
            for path, head in self.unsorted:
                left_over = path in self.overwritten or self.is_left_over(head)
                for label in labels(head)[: 2 if left_over else 1]:
                    self.rows[label].append(Namesake(path, head, left_over))
            self.unsorted.clear()
        found = {
            each.path: each
            for label in labels(about)
            for each in self.rows.get(label, [])[: MOST_CANDIDATES**2]
            if each.path != own_path
            and each.about.get("input", about.get("input")) == about.get("input")
            and each.about.get("judge") in (None, about.get("judge"))
        }

        def likeness(each: Namesake) -> tuple[bool, int]:
            same = sum(each.about.get(name) == about[name] for name in ("test", "variant", "id"))
            return each.left_over, same

        return sorted(found.values(), key=likeness, reverse=True)[:MOST_CANDIDATES]

    def of_same_row(self, about: About) -> list[str]:
        """Its cassettes on every model, variant and repeat, the likeliest first."""
        self.build()

        def differences(each: tuple[str, About]) -> list[bool]:
            return [each[1].get(name) != about.get(name) for name in ("variant", "model")]

        found = self.by_row.get((about.get("test"), about.get("id")), [])
        return [path for path, _ in sorted(found, key=differences)]

    def is_current(self, entry: Entry) -> bool:
        return not self.replaced or answer_id(entry) not in self.replaced

    def answers_to(
        self, kind: str, request: dict[str, Any], about: About, earlier: int
    ) -> Iterator[Entry]:
        """Those of any row. A request with personal data may differ behind its masks."""
        self.build()
        if (read := self.matcher.read(request)).personal:
            return
        known = self.answers.get((kind + read.key, repeat_of(about), earlier), [])
        for answer in known[: -MOST_CANDIDATES - 1 : -1]:
            if answer not in self.replaced:
                files = (self.cassette(path) for path in self.holders[answer])
                copies = (e for file in files for e in file.calls if answer_id(e) == answer)
                yield from islice(copies, 1)

    def is_held_elsewhere(self, answer: str, own_path: str) -> bool:
        self.build()
        return any(path != own_path for path in self.holders.get(answer, ()))


def repeat_of(about: About) -> int:
    repeat = about.get("repeat")
    return repeat if isinstance(repeat, int) else 0


def labels(about: About) -> list[tuple[str, ...]]:
    """A row is known by its id. Once that is gone, by its input."""
    setup = (str(about.get("model")), str(repeat_of(about)))
    return [("id", str(about["id"]), *setup), ("input", str(about.get("input")), *setup)]
