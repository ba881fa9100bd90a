"""The tool loop that both agents run on."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from .prompting import Json, Model
from .tools import Step, Tool, execute
from .tracing import agent_span

StopReason = Literal["completed", "max_steps", "repeated_failure"]


@dataclass
class Run:
    """`messages` starts at the customer's. A run that was stopped has no reply."""

    messages: list[Json]
    steps: list[Step] = field(default_factory=list)
    reply: str = ""
    stop_reason: StopReason = "completed"
    seconds: float = 0.0


@dataclass(frozen=True)
class Agent:
    """Each tool call is a step, and so is the reply: many calls in one turn gain nothing."""

    name: str
    preamble: Sequence[Json]
    tools: Sequence[Tool]
    max_steps: int
    stop_on_repeated_failure: bool = False

    def run(self, llm: Model, message: str, temperature: float = 0) -> Run:
        run = Run([{"role": "user", "content": message}])
        with agent_span(self.name):
            run.stop_reason = self._converse(llm, run, temperature)
        return run

    def _converse(self, llm: Model, run: Run, temperature: float) -> StopReason:
        tools = {tool.name: tool for tool in self.tools}
        definitions = [tool.definition for tool in self.tools]
        while True:
            reply = llm.chat(
                [*self.preamble, *run.messages],
                tools=definitions,
                temperature=temperature,
                max_tokens=120,
            )
            run.seconds += reply.latency
            run.messages.append(reply.message)
            if not reply.tool_calls:
                run.reply = reply.text.strip()
                return "completed"
            for call in reply.tool_calls:
                step = execute(call, tools)
                run.steps.append(step)
                run.messages.append(tool_message(call.id, step.result))
                if self.stop_on_repeated_failure and failed_before(step, run.steps[:-1]):
                    return "repeated_failure"
                if len(run.steps) >= self.max_steps:
                    return "max_steps"


def failed_before(step: Step, earlier: Sequence[Step]) -> bool:
    same = (s for s in earlier if (s.tool, s.arguments) == (step.tool, step.arguments))
    return not step.ok and any(not s.ok for s in same)


def tool_message(call_id: str | None, result: Json) -> Json:
    content = json.dumps(result, ensure_ascii=False)
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def worked_example(message: str, steps: Sequence[Step], reply: str, label: str) -> list[Json]:
    """A whole exchange for a preamble. `label` keeps its call ids apart from other examples'."""
    turns: list[Json] = [{"role": "user", "content": message}]
    for number, step in enumerate(steps):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"id": f"{label}{number}", "type": "function", "function": function}
        turns.append({"role": "assistant", "content": "", "tool_calls": [call]})
        turns.append(tool_message(f"{label}{number}", step.result))
    return [*turns, {"role": "assistant", "content": reply}]
