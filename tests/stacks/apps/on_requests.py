import json

import requests
from common import SERVER, user

URL, session = f"{SERVER}/chat/completions", requests.Session()


def way_plain(question):
    reply = session.post(URL, json={"model": "m", "messages": user(question)})
    return reply.json()["choices"][0]["message"]["content"]


def way_stream(question):
    body = {"model": "m", "messages": user(question), "stream": True}
    lines = session.post(URL, json=body, stream=True).iter_lines()
    events = [json.loads(line[6:]) for line in lines if line.startswith(b"data: {")]
    return "".join(c["delta"].get("content", "") for event in events for c in event["choices"])
