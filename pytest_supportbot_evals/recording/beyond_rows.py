"""Code that a row sets going, but that runs where its calls cannot be recorded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.budget import Budget
from ..core.internals import before_exit
from .adapters import hooks
from .run_context import RunContext
from .scope import AFTER_THE_TEST, Scope
from .session import RecordingSession

if TYPE_CHECKING:
    from ..core.settings import Settings


def refuse_from_now_on(settings: Settings, why: str, models_only: bool = False) -> None:
    """For the rest of this process."""
    context = RunContext(settings, Budget(None))
    context.budget.halted = True
    context.passthrough.servers_since = 0
    no_file = f"{settings.cassettes}/_none.json"
    scope = Scope(RecordingSession(context, no_file, {}, lambda mode: "(it cannot be recorded)"))
    scope.refusal, scope.models_only = why, models_only
    hooks.hold()
    hooks.guard()
    scope.__enter__()


def guard_until_exit(settings: Settings) -> None:
    """For a run with evals. Threads and exit handlers may call out after pytest has finished."""
    hooks.hold()
    hooks.guard()
    if settings.mode != "live":
        before_exit(lambda: refuse_from_now_on(settings, AFTER_THE_TEST, models_only=True))
