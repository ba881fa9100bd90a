from common import SERVER, lookup, user
from langchain.agents import create_agent
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI

agent = create_agent(ChatOpenAI(model="m", base_url=SERVER), [lookup])


def way_sync(question):
    return agent.invoke({"messages": user(question)})["messages"][-1].content


async def way_async_stream(question):
    chunks = agent.astream({"messages": user(question)}, stream_mode=["messages", "values"])
    return [value async for mode, value in chunks if mode == "values"][-1]["messages"][-1].content


def way_ollama(question):
    """Ollama gives a tool call no id, so LangChain invents one."""
    local = create_agent(ChatOllama(model="m", base_url=SERVER), [lookup])
    return local.invoke({"messages": user(question)})["messages"][-1].content
