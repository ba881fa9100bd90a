"""The test files that the benchmarks run."""

BARE = """
import pytest

@pytest.mark.parametrize("number", range(100_000))
def test_nothing(number):
    pass
"""

SDK = """
import base64, os, random, openai

create = openai.OpenAI(base_url=os.environ["SERVER"], api_key="none").chat.completions.create
"""

AGENT = f"""{SDK}
PROMPT = "Answer the customer in a plain and short way. " * 110
TOOLS = [{{"type": "function", "function": {{"name": "look_up", "description": "An order."}}}}]

@pytest.mark.golden("rows.jsonl")
def test_agent(case):
    messages = [{{"role": "system", "content": PROMPT}}, {{"role": "user", "content": case.input}}]
    request = dict(model="m", messages=messages, tools=TOOLS)
    while (reply := create(**request).choices[0].message).tool_calls:
        found = f"Scan {{len(messages)}} of {{case.input}}: it is on its way. " * 8
        messages.append(reply.model_dump(exclude_none=True))
        messages.append(dict(role="tool", tool_call_id=reply.tool_calls[0].id, content=found))
    assert exact_match(reply.content, case.expected)
"""

IMAGE = f"""{SDK}
@pytest.mark.golden("rows.jsonl")
def test_image(case):
    picture = base64.b64encode(random.Random(case.id).randbytes(2**20)).decode()
    part = dict(type="image_url", image_url=dict(url="data:image/png;base64," + picture))
    reply = create(model="m", messages=[dict(role="user", content=[part])])
    assert exact_match(reply.choices[0].message.content, case.expected)
"""

STREAM = f"""{SDK}
@pytest.mark.golden("rows.jsonl")
def test_stream(case):
    chunks = create(model="m", messages=[dict(role="user", content=case.input)], stream=True)
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    assert text.endswith("word3999 ")
"""

# For each HTTP library: how it is set up, and how it sends `body`.
CLIENTS = {
    "httpx": ("import httpx; client = httpx.Client()", "client.post(URL, json=body).json()"),
    "requests": ("import requests; s = requests.Session()", "s.post(URL, json=body).json()"),
    "urllib3": ("import urllib3", "urllib3.request('POST', URL, json=body).json()"),
    "urllib": (
        "from urllib.request import *",
        "json.load(urlopen(URL, json.dumps(body).encode()))",
    ),
    "aiohttp": ("import aiohttp", "await post(body)"),
}


def through(client: str) -> str:
    set_up, send = CLIENTS[client]
    return f"""
import json, os
{set_up}

URL = os.environ["SERVER"] + "/v1/chat/completions"

async def post(body):
    async with aiohttp.request("POST", URL, json=body) as response:
        return await response.json()

@pytest.mark.golden("rows.jsonl")
{"async " * ("await" in send)}def test_chat(case):
    body = dict(model="m", messages=[dict(role="user", content=case.input)])
    reply = {send}
    assert exact_match(reply["choices"][0]["message"]["content"], case.expected)
"""
