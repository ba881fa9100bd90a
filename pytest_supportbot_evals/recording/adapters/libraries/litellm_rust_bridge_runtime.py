"""LiteLLM sends a few kinds of call, such as `ocr`, from Rust, where we cannot record them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....core.errors import EvalError
from ...scope import runs_live, watching
from ..patching import Patches


def install(runtime: Any, patches: Patches) -> None:
    def run(original: Callable[..., Any], context: Any, /, **options: Any) -> Any:
        kind, scope = context.route.value, watching()
        in_rust = runtime.decision(context, options.get("rules")).name != "PYTHON"
        if scope and in_rust and "token" not in kind:  # counting tokens sends nothing
            if not runs_live(scope):
                message = (
                    f"LiteLLM sends this {kind} call from native code, which cannot be recorded. "
                    "Use litellm.completion, or wrap the function that calls it in recorded(...)."
                )
                raise scope.session.blocked_by(EvalError(message, reason="unrecordable client"))
            scope.session.run.budget.unseen.add(f"LiteLLM's native {kind} calls")
        return original(context, **options)

    patches.wrap(runtime, "run", run)
    patches.wrap(runtime, "arun", run)
