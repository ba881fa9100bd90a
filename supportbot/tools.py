"""Tools that a model may call, and what happens when it calls one badly."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from opentelemetry.trace import StatusCode

from .prompting import Json
from .tracing import tool_span

if TYPE_CHECKING:
    from pytest_supportbot_evals import ToolCall

OK = "ok"
UNKNOWN_TOOL = "unknown_tool"


class Risk(Enum):
    READ = "read"
    SAFE_WRITE = "safe write"
    HAND_OVER = "hand-over"
    RISKY_WRITE = "risky write"


class ToolError(Exception):
    """A call that failed. The model is told why, and may try something else."""

    def __init__(self, message: str, status: str = "error") -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Tool:
    """`parameters` describes each argument. All are required, and reach `run` as text."""

    name: str
    risk: Risk
    description: str
    run: Callable[..., Json]
    parameters: Mapping[str, str] = field(default_factory=dict)

    @property
    def definition(self) -> Json:
        properties = {
            name: {"type": "string", "description": meaning}
            for name, meaning in self.parameters.items()
        }
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def call(self, arguments: Json | None) -> Json:
        if arguments is None or set(arguments) != set(self.parameters):
            wanted = ", ".join(self.parameters) or "no arguments"
            raise ToolError(f"{self.name} takes a JSON object with exactly: {wanted}.")
        if any(type(value) not in (str, int) for value in arguments.values()):
            raise ToolError(f"The arguments of {self.name} must be strings.")
        return self.run(**{name: str(value).strip() for name, value in arguments.items()})


@dataclass(frozen=True)
class Step:
    """One call as the model made it, and what it got back."""

    tool: str
    arguments: Json
    status: str
    result: Json = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return self.status == OK

    def __str__(self) -> str:
        shown = ", ".join(f"{name}={value}" for name, value in self.arguments.items())
        return f"{self.tool}({shown}) -> {json.dumps(self.result, ensure_ascii=False)}"


def execute(call: ToolCall, tools: Mapping[str, Tool]) -> Step:
    with tool_span(call.name, call.raw_arguments) as span:
        try:
            if call.name not in tools:
                raise ToolError(f"No such tool. Use one of: {', '.join(tools)}.", UNKNOWN_TOOL)
            span.set_attribute("supportbot.tool.risk", tools[call.name].risk.value)
            status, result = OK, tools[call.name].call(call.arguments)
        except ToolError as problem:
            status, result = problem.status, {"error": str(problem)}
            span.set_attribute("error.type", status)
            span.set_status(StatusCode.ERROR, str(problem))
    return Step(call.name, call.arguments or {}, status, result)
