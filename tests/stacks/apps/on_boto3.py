import json

import boto3
from common import SERVER, user

bedrock = boto3.client("bedrock-runtime", region_name="us-east-1", endpoint_url=SERVER)


def asked(question):
    return {"modelId": "m", "messages": [{"role": "user", "content": [{"text": question}]}]}


def way_converse(question):
    return bedrock.converse(**asked(question))["output"]["message"]["content"][0]["text"]


def way_converse_stream(question):
    events = bedrock.converse_stream(**asked(question))["stream"]
    return "".join(e.get("contentBlockDelta", {}).get("delta", {}).get("text", "") for e in events)


def way_invoke(question):
    body = {"anthropic_version": "bedrock-2023-05-31", "max_tokens": 9, "messages": user(question)}
    reply = bedrock.invoke_model(modelId="m", body=json.dumps(body))
    return json.load(reply["body"])["content"][0]["text"]
