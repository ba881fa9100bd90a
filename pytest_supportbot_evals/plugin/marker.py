"""The arguments of `golden`, checked."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

import pytest

from ..core.errors import EvalError
from .entry import MARKER


class Marker:
    def __init__(
        self,
        source: Any,
        *,
        min_pass_rate: float | Mapping[str, float] | None = None,
        max_error_rate: float | None = None,
        baseline: bool = False,
        columns: Any = None,
        schema: Any = None,
        models: Any = None,
        judges: Any = None,
        customer: str | None = None,
        misses: Any = (),
        live: bool = False,
        concurrent: bool = False,
    ) -> None:
        self.source, self.columns, self.schema = source, columns, schema
        self.baseline, self.live, self.concurrent = baseline, live, concurrent
        self.models, self.judges = as_list(models), as_list(judges)
        self.customer = customer
        self.misses = tuple(as_list(misses))
        self.min_pass_rate: float | None = None
        self.floors: dict[str, float] = {}
        if isinstance(min_pass_rate, Mapping):
            for name, floor in min_pass_rate.items():
                self.floors[str(name)] = share(f"min_pass_rate[{name!r}]", floor)
        elif min_pass_rate is not None:
            self.min_pass_rate = share("min_pass_rate", min_pass_rate)
        self.max_error_rate = max_error_rate and share("max_error_rate", max_error_rate)
        if not all(isinstance(flag, bool) for flag in (baseline, live, concurrent)):
            raise EvalError("baseline, live and concurrent take True or False.")
        if not all(isinstance(name, str) and name for name in self.models + self.judges):
            raise EvalError(
                'models and judges take model ids, as in models=["openai/gpt-5.4-mini"].'
            )
        if not (customer is None or (isinstance(customer, str) and customer)):
            raise EvalError('customer takes one model id, as in customer="openai/gpt-5.4-mini".')
        if not all(isinstance(kind, type) and issubclass(kind, Exception) for kind in self.misses):
            raise EvalError("misses takes exception classes, as in misses=(ValueError,).")

    @classmethod
    def read(cls, mark: pytest.Mark) -> Marker:
        try:
            inspect.signature(cls).bind(*mark.args, **mark.kwargs)
        except TypeError as problem:
            raise EvalError(f"{problem}. Write {MARKER.partition(': ')[0]}.") from None
        return cls(*mark.args, **mark.kwargs)


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def share(name: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise EvalError(f"{name} takes a number from 0 to 1, such as 0.9, not {value!r}.")
    return value  # type: ignore[no-any-return]
