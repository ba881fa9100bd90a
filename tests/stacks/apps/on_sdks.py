"""Providers' own SDKs, on the routes that the quick tests leave out."""

import anthropic
import cohere
import ollama
import openai
from common import SERVER, user
from google import genai
from mistralai.client import Mistral

CLAUDE = {"model": "m", "max_tokens": 9}
vertex = genai.Client(vertexai=True, project="p", location="l", http_options={"base_url": SERVER})
gemini = genai.Client(http_options={"base_url": SERVER})
claude_on_vertex = anthropic.AnthropicVertex(project_id="p", region="l", base_url=SERVER)
claude_on_bedrock = anthropic.AsyncAnthropicBedrock(aws_region="us-east-1", base_url=SERVER)
gpt = openai.AsyncOpenAI(base_url=SERVER, http_client=openai.DefaultAioHttpClient())


def parts(reply):
    return "".join(part.text or "" for part in reply.candidates[0].content.parts)


async def way_openai_on_aiohttp(question):
    reply = await gpt.chat.completions.create(model="m", messages=user(question))
    return reply.choices[0].message.content


async def way_claude_on_aiohttp(question):
    client = anthropic.AsyncAnthropic(base_url=SERVER, http_client=anthropic.DefaultAioHttpClient())
    async with client, client.messages.stream(messages=user(question), **CLAUDE) as stream:
        return await stream.get_final_text()


async def way_claude_on_bedrock(question):
    async with claude_on_bedrock.messages.stream(messages=user(question), **CLAUDE) as stream:
        return await stream.get_final_text()


def way_claude_on_vertex(question):
    return claude_on_vertex.messages.create(messages=user(question), **CLAUDE).content[0].text


def way_ollama(question):
    return ollama.Client(SERVER).chat("m", user(question)).message.content


async def way_ollama_stream(question):
    chunks = await ollama.AsyncClient(SERVER).chat("m", user(question), stream=True)
    return "".join([chunk.message.content async for chunk in chunks])


def way_cohere(question):
    reply = cohere.ClientV2(base_url=SERVER).chat(model="m", messages=user(question))
    return reply.message.content[0].text


async def way_cohere_stream(question):
    events = cohere.AsyncClientV2(base_url=SERVER).chat_stream(model="m", messages=user(question))
    return "".join(
        [e.delta.message.content.text async for e in events if e.type == "content-delta"]
    )


def way_mistral(question):
    reply = Mistral(server_url=SERVER).chat.complete(model="m", messages=user(question))
    return reply.choices[0].message.content


def way_gemini_embeddings_and_interactions(question):
    assert gemini.models.embed_content(model="m", contents=question).embeddings[0].values
    steps = gemini.interactions.create(model="m", input=question).steps
    return next(step.content[0].text for step in steps if step.type == "model_output")


async def way_vertex_stream(question):
    chunks = await vertex.aio.models.generate_content_stream(model="m", contents=question)
    return "".join([parts(chunk) async for chunk in chunks])


def way_vertex(question):
    return parts(vertex.models.generate_content(model="m", contents=question))
