"""LiteLLM downloads its table of models in the background, from native code.

The table shapes requests, so recording and replay both use the copy that LiteLLM ships with.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ...scope import watching
from ..patching import Patches

SWITCH = "LITELLM_LOCAL_MODEL_COST_MAP"


def install(module: Any, patches: Patches) -> None:
    patches.wrap(module, "get_model_cost_map", load)
    patches.wrap(module, "load_model_cost_map_for_import", load)


def load(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    if SWITCH in os.environ or not (scope := watching()) or scope.session.mode == "live":
        return original(*args, **kwargs)
    os.environ[SWITCH] = "true"
    try:
        return original(*args, **kwargs)
    finally:
        os.environ.pop(SWITCH, None)
