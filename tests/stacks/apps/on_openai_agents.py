import os

from agents import Agent, Runner, flush_traces, function_tool
from agents.tracing.processors import default_exporter
from common import SERVER, lookup

os.environ["OPENAI_BASE_URL"] = SERVER
default_exporter().endpoint = f"{SERVER}/v1/traces/ingest"
agent = Agent(name="support", model="m", tools=[function_tool(lookup)])


async def way_flushed(question):
    answer = await way_async(question)
    flush_traces()
    return answer


async def way_stream(question):
    result = Runner.run_streamed(agent, question)
    async for _ in result.stream_events():
        pass
    return result.final_output


async def way_async(question):
    """Its trace is uploaded in the background, or at exit."""
    return (await Runner.run(agent, question)).final_output
