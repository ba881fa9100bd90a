from common import SERVER, lookup
from llama_index.core import Document, VectorStoreIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.embeddings.openai import OpenAIEmbedding
from llama_index.llms.openai import OpenAI

llm = OpenAI(model="gpt-4o-mini", api_base=SERVER)
embedding = OpenAIEmbedding(api_base=SERVER)
index = VectorStoreIndex.from_documents([Document(text="Parcels.")], embed_model=embedding)


def way_query(question):
    return str(index.as_query_engine(llm=llm).query(question))


def way_query_stream(question):
    return "".join(index.as_query_engine(llm=llm, streaming=True).query(question).response_gen)


async def way_agent(question):
    return str(await FunctionAgent(tools=[lookup], llm=llm).run(question))
