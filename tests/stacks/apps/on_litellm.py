import litellm
from common import SERVER, TOOLS, user

OPENAI = {"model": "openai/m", "api_base": SERVER, "tools": TOOLS}
CLAUDE = {"model": "anthropic/m", "api_base": SERVER, "tools": TOOLS}


def way_sync(question):
    return litellm.completion(messages=user(question), **OPENAI).choices[0].message.content


def way_sync_stream(question):
    chunks = litellm.completion(messages=user(question), stream=True, **OPENAI)
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


async def way_async(question, model=OPENAI):
    return (await litellm.acompletion(messages=user(question), **model)).choices[0].message.content


async def way_async_stream(question, model=OPENAI):
    chunks = await litellm.acompletion(messages=user(question), stream=True, **model)
    return "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])


async def way_gemini(question):
    return await way_async(question, {"model": "gemini/m", "api_base": SERVER})


async def way_bedrock_stream(question):
    bedrock = {"model": "bedrock/converse/m", "api_base": SERVER, "aws_region_name": "us-east-1"}
    return await way_async_stream(question, bedrock)


async def way_ollama(question):
    return await way_async(question, {"model": "ollama_chat/m", "api_base": SERVER})


async def way_claude(question):
    return await way_async(question, CLAUDE)


async def way_claude_stream(question):
    return await way_async_stream(question, CLAUDE)
