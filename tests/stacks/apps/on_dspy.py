import dspy
from common import SERVER

lm = dspy.LM("openai/m", api_base=SERVER)
dspy.configure(lm=lm)


def way_sync(question):
    return lm(question)[0]["text"]


async def way_async(question):
    return (await lm.acall(question))[0]["text"]


async def way_stream(question):
    class Ask(dspy.Module):
        async def aforward(self, question):
            (answer,) = await lm.acall(question)
            return dspy.Prediction(answer=answer if isinstance(answer, str) else answer["text"])

    pieces = dspy.streamify(Ask(), is_async_program=True)(question=question)
    return [piece async for piece in pieces][-1].answer


def way_through_litellm(question):
    return dspy.LM("hosted_vllm/m", api_base=SERVER, engine="litellm")(question)[0]["text"]
