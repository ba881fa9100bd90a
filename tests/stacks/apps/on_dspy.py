import dspy
from common import SERVER

lm = dspy.LM("openai/m", api_base=SERVER)
dspy.configure(lm=lm)


def way_sync(question):
    return lm(question)[0]["text"]


async def way_async(question):
    return (await lm.acall(question))[0]["text"]


def way_through_litellm(question):
    return dspy.LM("hosted_vllm/m", api_base=SERVER, engine="litellm")(question)[0]["text"]
