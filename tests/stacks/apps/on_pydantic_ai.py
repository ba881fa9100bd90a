import os

import boto3
from common import SERVER, lookup
from pydantic_ai import Agent
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "CO_BASE_URL"):
    os.environ[variable] = SERVER


async def answer(model, question):
    return (await Agent(model, tools=[lookup]).run(question)).output


async def way_openai_chat(question):
    return await answer("openai-chat:m", question)


def way_sync(question):
    return Agent("openai-chat:m", tools=[lookup]).run_sync(question).output


async def way_openai_chat_stream(question, model="openai-chat:m"):
    async def drain(context, events):
        async for _ in events:
            pass

    return (await Agent(model, tools=[lookup]).run(question, event_stream_handler=drain)).output


async def way_anthropic_stream(question):
    return await way_openai_chat_stream(question, "anthropic:m")


async def way_openai_responses(question):
    return await answer("openai-responses:m", question)


async def way_anthropic(question):
    return await answer("anthropic:m", question)


async def way_bedrock(question):
    client = boto3.Session().client("bedrock-runtime", "us-east-1", endpoint_url=SERVER)
    provider = BedrockProvider(bedrock_client=client)
    return await answer(BedrockConverseModel("m", provider=provider), question)


async def way_cohere(question):
    return await answer("cohere:m", question)


async def way_mistral(question):
    from pydantic_ai.models.mistral import MistralModel
    from pydantic_ai.providers.mistral import MistralProvider

    return await answer(MistralModel("m", provider=MistralProvider(base_url=SERVER)), question)


async def way_gemini(question):
    """Gemini gives a tool call no id, so pydantic-ai invents one."""
    return await answer("google:m", question)
