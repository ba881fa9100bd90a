"""Spans go through the OpenTelemetry API alone, and cost nothing until someone collects them."""

from contextlib import AbstractContextManager

from opentelemetry import trace

tracer = trace.get_tracer("supportbot")


def agent_span(name: str) -> AbstractContextManager[trace.Span]:
    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}
    return tracer.start_as_current_span(f"invoke_agent {name}", attributes=attributes)


def tool_span(name: str, arguments: str) -> AbstractContextManager[trace.Span]:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.arguments": arguments,
    }
    return tracer.start_as_current_span(f"execute_tool {name}", attributes=attributes)
