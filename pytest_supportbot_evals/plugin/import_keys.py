"""Stand-in keys while files are imported, as an application may make its SDK client then."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any

from ..recording.adapters.patching import Patches
from ..recording.stand_in_keys import STAND_IN, StandInKeys
from .detection import lines_of_ordinary_marks

# Names in the globals of test code. pytest adds the last to the files that it rewrites.
TEST_CODE = {"pytest", "unittest", "@pytest_ar"}
NOT_THE_ASKER = {"os", __name__.partition(".")[0]}


class ImportKeys(StandInKeys):
    """Hidden from ordinary test code, so that a test is still skipped for want of a key."""

    def __init__(self, further: Iterable[str]) -> None:
        super().__init__(further)
        self.patches = Patches()
        self.in_eval_file = False

    def set(self) -> None:
        super().set()
        for method in ("get", "setdefault", "__contains__"):
            self.patches.wrap(type(os.environ), method, self.look_up)

    def unset(self) -> None:
        self.patches.undo()
        super().unset()

    def look_up(
        self, original: Callable[..., Any], environ: Any, key: Any, *args: Any, **kwargs: Any
    ) -> Any:
        replaced = self.replaced or {}
        if key not in replaced or dict(environ).get(key) != STAND_IN or not self.needs_the_truth():
            return original(environ, key, *args, **kwargs)
        if replaced[key] is not None:
            return original({key: replaced[key]}, key, *args, **kwargs)
        answer = original(added := dict[str, str](), key, *args, **kwargs)
        environ.update(added)  # by `setdefault`
        return answer

    def needs_the_truth(self) -> bool:
        """So does python-dotenv, which would not load a key that is set."""
        frame: Any = inspect.currentframe()
        while (package := frame.f_globals.get("__name__", "").partition(".")[0]) in NOT_THE_ASKER:
            frame = frame.f_back
        if TEST_CODE.isdisjoint(frame.f_globals):
            return bool(package == "dotenv")
        file, line = frame.f_code.co_filename, frame.f_lineno
        return not self.in_eval_file or line in lines_of_ordinary_marks(file)
