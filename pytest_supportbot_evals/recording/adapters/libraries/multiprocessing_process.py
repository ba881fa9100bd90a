"""A worker process that a row starts refuses the calls that could not be recorded."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...scope import IN_ANOTHER_PROCESS, Scope, runs_live, watching
from ..patching import Patches


def install(module: Any, patches: Patches) -> None:
    patches.wrap(module.BaseProcess, "start", start)


class Guard:
    """Takes effect where it is unpickled. A forked worker has the hooks already."""

    def __init__(self, scope: Scope) -> None:
        self.settings = scope.session.settings

    def __reduce__(self) -> tuple[Any, ...]:
        from ...beyond_rows import refuse_from_now_on

        return refuse_from_now_on, (self.settings, IN_ANOTHER_PROCESS)


def start(original: Callable[..., None], process: Any) -> None:
    scope = watching()
    if not scope or scope.models_only:
        return original(process)
    from ..programs import keys_withheld

    if runs_live(scope):
        scope.session.run.budget.unseen.add("a worker process")
    else:
        process.eval_guard = Guard(scope)
    with keys_withheld(scope):
        return original(process)
