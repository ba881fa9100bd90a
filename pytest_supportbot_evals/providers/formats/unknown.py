"""Any other call to a model. Unless it is answered like a chat, its reply is unreadable."""

from __future__ import annotations

from ..fields import Json, first_of
from ..wire_format import UNNAMED, WireFormat
from .openai_chat import OpenAIChat

PROMPT_KEYS = ("messages", "prompt", "input", "inputs", "contents", "inputText")
TOOL_KEYS = ("tools", "functions", "toolConfig")


class Unknown(OpenAIChat):
    name = "unknown"
    # Any path. Bedrock, Vertex, SageMaker, Databricks and Cloudflare name the model in theirs.
    path = (
        "/model/(.+)/invoke(?:-with-response-stream)?"
        "|/models/([^/:]+):(?:rawPredict|streamRawPredict|predict)"
        "|/agents/([^/]+)/agentAliases/.+/text"
        "|[/-]endpoints/([^/]+)/invocations(?:-response-stream)?"
        "|/ai/run/(.+)|"
    )
    shares_path = True
    turn_keys = PROMPT_KEYS

    def model(self, in_path: str | None, body: Json) -> str | None:
        if not body.keys() & PROMPT_KEYS:
            agent = body.get("assistant_id")  # a run of OpenAI's Assistants API
            return agent if isinstance(agent, str) and agent.startswith("asst_") else None
        named = WireFormat.model(self, in_path, body)
        return (
            UNNAMED if named is None and "messages" in body and first_of(body, TOOL_KEYS) else named
        )

    def join(self, events: list[Json]) -> Json:
        if not any("delta" in choice for event in events for choice in event.get("choices", ())):
            raise LookupError
        return super().join(events)
