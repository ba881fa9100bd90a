import pytest

from pytest_supportbot_evals.providers.formats import prompt_of

SCHEMA = {"type": "object"}
TOOL = {"name": "lookup", "description": "Finds it."}
ARGUMENTS = {"id": 7}
PIXELS = "QUJD" * 50
TEXT = {"type": "text", "text": "Where?"}
SYSTEM = {"role": "system", "content": "Be kind."}
CHAT = {
    "messages": [
        SYSTEM,
        {"role": "user", "content": [TEXT, {"type": "image_url", "image_url": {"url": PIXELS}}]},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "c", "function": {"name": "lookup", "arguments": '{"id": 7}'}}],
        },
        {"role": "tool", "tool_call_id": "c", "content": '{"at": "depot"}'},
    ],
    "tools": [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}],
}
REQUESTS = {
    None: CHAT,
    "/chat/completions": CHAT,
    "/v2/chat": CHAT,
    "/api/chat": CHAT
    | {
        "messages": [
            SYSTEM,
            {"role": "user", "content": "Where?", "images": [PIXELS]},
            *CHAT["messages"][2:],
        ]
    },
    "/responses": {
        "instructions": "Be kind.",
        "input": [
            {"role": "user", "content": [TEXT, {"type": "input_image", "image_url": PIXELS}]},
            {"type": "reasoning", "encrypted_content": PIXELS},
            {"type": "function_call", "call_id": "c", "name": "lookup", "arguments": '{"id": 7}'},
            {"type": "function_call_output", "call_id": "c", "output": '{"at": "depot"}'},
        ],
        "tools": [{"type": "function", "parameters": SCHEMA, **TOOL}],
    },
    "/messages": {
        "system": [{"type": "text", "text": "Be kind."}],
        "messages": [
            {"role": "user", "content": [TEXT, {"type": "image", "source": {"data": PIXELS}}]},
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "c", "name": "lookup", "input": ARGUMENTS}],
            },
            {"role": "user", "content": [{"type": "tool_result", "content": '{"at": "depot"}'}]},
        ],
        "tools": [TOOL | {"input_schema": SCHEMA}],
    },
    "/model/m/converse": {
        "system": [{"text": "Be kind."}],
        "messages": [
            {"role": "user", "content": [{"text": "Where?"}, {"image": {"source": PIXELS}}]},
            {"role": "assistant", "content": [{"toolUse": {"name": "lookup", "input": ARGUMENTS}}]},
            {"role": "user", "content": [{"toolResult": {"content": [{"json": {"at": "depot"}}]}}]},
        ],
        "toolConfig": {"tools": [{"toolSpec": TOOL | {"inputSchema": {"json": SCHEMA}}}]},
    },
    "/models/m:generateContent": {
        "systemInstruction": {"role": "user", "parts": [{"text": "Be kind."}]},
        "contents": [
            {"parts": [{"text": "Where?"}, {"inlineData": {"mimeType": "image/png", "data": "A"}}]},
            {"role": "model", "parts": [{"functionCall": {"name": "lookup", "args": ARGUMENTS}}]},
            {"role": "user", "parts": [{"functionResponse": {"response": {"at": "depot"}}}]},
        ],
        "tools": [{"functionDeclarations": [TOOL | {"parametersJsonSchema": SCHEMA}]}],
    },
    "/v1/interactions": {
        "system_instruction": "Be kind.",
        "input": [
            {"type": "user_input", "content": [TEXT, {"type": "image", "data": PIXELS}]},
            {"type": "function_call", "id": "c", "name": "lookup", "arguments": ARGUMENTS},
            {"type": "function_result", "call_id": "c", "result": {"at": "depot"}},
        ],
        "tools": [{"type": "function", "parameters": SCHEMA, **TOOL}],
    },
}


@pytest.mark.parametrize("path", REQUESTS)
def test_one_conversation_reads_the_same_in_each_format(path):
    prompt = prompt_of(REQUESTS[path] | {"model": "m", "seed": 1}, path)
    asked = [{"name": "lookup", "arguments": ARGUMENTS}]
    messages = [
        SYSTEM,
        {"role": "user", "content": "Where?\n[image]"},
        {"role": "assistant", "content": "", "tool_calls": asked},
        {"role": "tool", "content": '{"at": "depot"}'},
    ]
    assert prompt.messages() == messages
    assert prompt.messages(len(prompt.turns) - 2) == messages[-2:]
    assert prompt.tool_list() == [TOOL | {"parameters": SCHEMA}]
    assert prompt.settings() == {"seed": 1}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/responses", {"input": "Where?"}),
        ("/completions", {"prompt": "Where?"}),
        ("/api/generate", {"prompt": "Where?", "images": []}),
        ("/v1/chat", {"message": "Where?"}),
        ("/v1/interactions", {"input": [TEXT]}),
        ("/embeddings", {"input": ["Where?"]}),
        ("/models/m:batchEmbedContents", {"requests": [{"content": {"parts": [TEXT]}}]}),
        (None, {"state": "Where?", "questions": {}}),
    ],
)
def test_a_bare_text_is_the_users_message(path, body):
    prompt = prompt_of(body | {"model": "m"}, path)
    assert prompt.messages() == [{"role": "user", "content": "Where?"}]


def test_a_tools_own_list_of_objects_is_not_taken_for_parts():
    turn = {"type": "function_result", "name": "orders", "result": [{"id": 7}]}
    prompt = prompt_of({"model": "m", "input": [turn]}, "/v1/interactions")
    assert prompt.messages() == [{"role": "tool", "content": '[{"id": 7}]', "name": "orders"}]


def test_a_request_to_another_service_has_no_prompt():
    assert prompt_of({"order": 7}, "/refund") is None
