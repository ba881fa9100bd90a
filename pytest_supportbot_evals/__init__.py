"""Evals for LLM applications as ordinary pytest.

pytest imports this package in every run, so each name is loaded only when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .datasets.case import Case as Case
    from .errors import Blocked as Blocked
    from .errors import EvalError as EvalError
    from .errors import JudgeError as JudgeError
    from .errors import ModelError as ModelError
    from .errors import SchemaMismatch as SchemaMismatch
    from .llm.client import LLM as LLM
    from .llm.decisions import Answer as Answer
    from .llm.decisions import Decision as Decision
    from .llm.decisions import choice as choice
    from .llm.decisions import noul as noul
    from .llm.decisions import score as score
    from .llm.reply import Reply as Reply
    from .llm.reply import ToolCall as ToolCall
    from .recording.functions import recorded as recorded
    from .recording.recorder import use_cassette as use_cassette
    from .recording.tape import tool_calls as tool_calls
    from .scorers.agrees import agrees as agrees
    from .scorers.exact_match import exact_match as exact_match
    from .scorers.judge import Judge as Judge
    from .scorers.numeric import probability as probability
    from .scorers.numeric import within as within
    from .scorers.score import Score as Score
    from .scorers.score import check as check
    from .scorers.score import metric as metric
    from .scorers.score import turn as turn
    from .scorers.trajectory import trajectory as trajectory

_NAMES = {
    "datasets.case": ["Case"],
    "errors": ["Blocked", "EvalError", "JudgeError", "ModelError", "SchemaMismatch"],
    "llm.client": ["LLM"],
    "llm.decisions": ["Answer", "Decision", "choice", "noul", "score"],
    "llm.reply": ["Reply", "ToolCall"],
    "recording.functions": ["recorded"],
    "recording.recorder": ["use_cassette"],
    "recording.tape": ["tool_calls"],
    "scorers.agrees": ["agrees"],
    "scorers.exact_match": ["exact_match"],
    "scorers.judge": ["Judge"],
    "scorers.numeric": ["probability", "within"],
    "scorers.score": ["Score", "check", "metric", "turn"],
    "scorers.trajectory": ["trajectory"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
