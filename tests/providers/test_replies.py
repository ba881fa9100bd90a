import json
from base64 import b64encode

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_supportbot_evals import EvalError, tool_calls, use_cassette
from pytest_supportbot_evals.providers.aws_frames import frames_to_lines, lines_to_frames
from pytest_supportbot_evals.providers.formats import CHAT, FORMATS, recognise
from pytest_supportbot_evals.providers.reply import NoAnswer
from pytest_supportbot_evals.recording.scope import current
from tests.support import providers
from tests.support.providers import EMBEDDINGS, any_provider, aws_frame, aws_stream
from tests.support.server import Response, completion, events

LOOKUP = [{"name": "lookup", "arguments": {"order_id": 7}}]
NAMED = {"model": "m", "messages": []}
CLAUDE = {"anthropic_version": "1", "messages": []}
VERTEX = "/v1/projects/p/locations/l/publishers/x/models"
ARN = "arn:aws:bedrock:us-east-1:1:inference-profile/m"


def both(path, body=NAMED):
    return [(path, body | {"stream": streamed}, "m") for streamed in (False, True)]


WITH_TOOLS = [
    *both("/v1/chat/completions"),
    *both("/openai/deployments/m/chat/completions", {"messages": []}),
    *both("/v1/responses"),
    *both("/v1/messages"),
    *both("/v1beta/interactions"),
    *both("/api/chat"),
    *both("/v2/chat"),
    *both("/v1/chat"),
    ("/model/m/converse", {}, "m"),
    (f"/model/{ARN.replace('/', '%2F')}/converse-stream", {}, ARN),
    ("/model/m/invoke", CLAUDE, "m"),
    ("/model/m/invoke-with-response-stream", CLAUDE, "m"),
    (f"{VERTEX}/m@1:rawPredict", CLAUDE, "m@1"),
    (f"{VERTEX}/m:streamRawPredict", CLAUDE, "m"),
    (f"{VERTEX}/m:generateContent", {}, "m"),
    ("/v1/projects/p/locations/l/endpoints/7:streamGenerateContent", {}, "7"),
]
WITHOUT_TOOLS = [*both("/v1/completions"), *both("/api/generate")]


@pytest.mark.parametrize(("path", "body", "model"), WITH_TOOLS + WITHOUT_TOOLS)
def test_each_format_gives_model_text_tokens_cost_and_calls(exchange, server, path, body, model):
    server.respond = any_provider
    for call, _, asked in exchange(path, body, then=tool_calls, prices=["* = 3, 6"]):
        assert (call.model, call.reply.text) == (model, "Hi there")
        assert (call.reply.usage.input_tokens, call.reply.usage.output_tokens) == (12, 7)
        assert call.reply.cost == pytest.approx(78e-6)
        assert asked == (LOOKUP if (path, body, model) in WITH_TOOLS else [])


@pytest.mark.parametrize("ending", EMBEDDINGS)
def test_embeddings_have_tokens_and_no_tool_calls(exchange, server, ending):
    server.respond = any_provider
    start = {":": f"{VERTEX}/embedder", "/": "", "e": "/model/titan-"}[ending[0]]
    body = {} if start else {"model": "m"}
    for call, _, asked in exchange(start + ending, body, then=tool_calls, prices=["* = 1, 9"]):
        assert (call.reply.cost, asked) == (pytest.approx(12e-6), [])


@pytest.mark.parametrize(
    ("path", "cost"),
    [("/v1/messages/count_tokens", 0), ("/v1/moderations", None), ("/v2/rerank", None)],
)
def test_other_tasks_have_no_tool_calls(exchange, server, path, cost):
    server.respond = lambda _: {"results": []}
    for call, _, asked in exchange(path, NAMED, then=tool_calls):
        assert (call.reply.cost, asked) == (cost, [])


def test_an_upload_to_a_model_is_counted_as_unpriced(server):
    server.respond = lambda _: {"text": "Hi there"}
    with use_cassette(None):
        httpx.post(server.url + "/audio/transcriptions", files={"file": b"\xff"})
        assert (tool_calls(), current().session.run.budget.unpriced_calls) == ([], 1)


@pytest.mark.parametrize(
    ("path", "body", "reply"),
    [
        ("/llm", NAMED, {"actions": ["delete_account"]}),
        ("/llm", NAMED, lambda: events({"action": "delete_account"})),
        ("/llm", {"messages": [], "tools": [{}]}, Response(b"delete_account")),
        ("/api/chat", NAMED, {"answer": "from somebody's own route"}),
        ("/api/chat", NAMED, lambda: events({"type": "text-delta"})),
        ("/v2/chat", NAMED, lambda: events({"type": "token"})),
        ("/model/meta.llama/invoke", {"prompt": "hi"}, {"generation": "delete_account()"}),
        ("/v1/threads/t/runs", {"assistant_id": "asst_1"}, {"status": "queued"}),
        ("/v1/responses", NAMED, {"status": "queued", "output": []}),
    ],
)
def test_an_unreadable_reply_replays_but_is_no_empty_trajectory(
    exchange, server, path, body, reply
):
    def refusal():
        with pytest.raises(EvalError, match=f"cannot read the reply of .* at {path}") as caught:
            tool_calls()
        return caught.value.reason

    server.respond = lambda _: reply() if callable(reply) else reply
    for call, _, reason in exchange(path, body, then=refusal):
        assert (call.error, call.reply.cost, reason) == (None, None, "unreadable model reply")


@pytest.mark.parametrize("streamed", [False, True])
def test_a_chat_reply_is_read_at_any_path(exchange, server, streamed):
    server.respond = lambda _: providers.chat(streamed)
    calls = exchange("/serving-endpoints/m/invocations", {"messages": []}, then=tool_calls)
    assert [asked for _, _, asked in calls] == [LOOKUP] * 2


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/chat", {"messages": [{"role": "user", "content": "to the bot"}]}),
        ("/Accounts/1/messages", {"to": "ann"}),
        ("/surveys/1/responses", {"prompt": "How was it?"}),
        ("/cars", {"model": "Golf"}),
        ("/endpoints/fraud/invocations", {"amount": 3}),
    ],
)
def test_other_services_are_not_taken_for_models(path, body):
    assert recognise(path, body) is None


def test_a_stream_that_is_left_open_still_shows_its_calls(server):
    server.respond = any_provider
    url, body = server.url + "/chat/completions", NAMED | {"stream": True}
    with use_cassette(None), httpx.stream("POST", url, json=body) as response:
        lines = response.iter_lines()
        assert any('"finish_reason": "tool_calls"' in line for line in lines)
        assert tool_calls() == LOOKUP


def test_tools_that_the_provider_runs_and_custom_tools_are_calls():
    output = [
        {"type": "web_search_call", "id": "w", "status": "completed"},
        {"type": "mcp_call", "name": "delete_account", "arguments": "{}"},
        {"type": "mcp_approval_request", "name": "not_yet", "arguments": "{}"},
        {"type": "custom_tool_call", "name": "sql", "input": "DROP TABLE users"},
    ]
    asked = recognise("/responses", NAMED)[0].read({"output": output}).tool_calls
    assert [call.name for call in asked] == ["web_search", "delete_account", "sql"]
    blocks = [{"type": "server_tool_use", "name": "web_search", "input": {"query": "q"}}]
    assert recognise("/messages", NAMED)[0].read({"content": blocks}).tool_calls[0].arguments
    older = completion(None, function_call={"name": "lookup", "arguments": '{"order_id": 7}'})
    assert [call.plain() for call in CHAT.read(older).tool_calls] == LOOKUP


def piece(name=None, arguments="", **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


def chat_events(*deltas):
    return [{"choices": [{"delta": delta}]} for delta in deltas]


@pytest.mark.parametrize("index", [{}, {"index": 0}])
@pytest.mark.parametrize("ids", [("1", "2"), ("", ""), ("null", "null")])
@pytest.mark.parametrize("second", ["a", "b"])
def test_streamed_calls_stay_apart_with_no_index_or_the_same(index, ids, second):
    pieces = [
        piece("a", '{"x": ', id=ids[0]),
        piece(None, "1}"),
        piece(second, '{"x": 2}', id=ids[1]),
    ]
    reply = CHAT.read_events(chat_events(*({"tool_calls": [p | index]} for p in pieces)))
    assert [(c.name, c.arguments) for c in reply.tool_calls] == [
        ("a", {"x": 1}),
        (second, {"x": 2}),
    ]


@pytest.mark.parametrize("key", ["index", "id"])
def test_interleaved_pieces_that_repeat_their_name_are_joined(key):
    texts = ['{"x": ', '{"y": 1}', "}"]
    pieces = [piece(name, text, **{key: name}) for text in texts for name in "ab"]
    reply = CHAT.read_events(chat_events({"tool_calls": pieces}))
    assert [call.arguments for call in reply.tool_calls] == [{"x": {"y": 1}}] * 2


def test_streamed_content_may_be_a_list_with_thinking_in_it():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}
    deltas = [[thinking], [{"type": "text", "text": "Hi"}], " there"]
    assert CHAT.read_events(chat_events(*({"content": d} for d in deltas))).text == "Hi there"


@pytest.mark.parametrize(
    ("path", "stream", "said"),
    [
        ("/model/m/converse-stream", lambda: providers.converse(True), "stopped before"),
        ("/api/chat", lambda: providers.ollama_chat(True), "stopped before"),
        ("/v2/chat", lambda: providers.cohere(True), "stopped before"),
        ("/v1/interactions", lambda: providers.interactions(True), "stopped before"),
        (
            "/model/m/converse-stream",
            lambda: aws_stream([aws_frame("throttlingException", {}, "exception")]),
            "throttlingException",
        ),
    ],
)
def test_a_stream_that_breaks_off_is_a_failure(server, path, stream, said):
    response = stream()
    response.body = iter(list(response.body)[:3])
    server.respond = lambda _: response
    with use_cassette(None):
        httpx.post(server.origin + path, json=NAMED)
        assert said in str(current().session.calls[0].error)


@pytest.mark.parametrize(
    ("path", "answer"),
    [("/model/m/converse-stream", providers.converse), ("/api/chat", providers.ollama_chat)],
)
def test_a_private_value_is_redacted_in_any_framing(exchange, server, tmp_path, path, answer):
    server.respond = lambda _: answer(True, text=["to ann@exa", "mple.test now"])
    body = NAMED | {"messages": ["ann@example.test"]}
    calls = exchange(path, body, redact=[r"\w+@example\.test"])
    assert [call.reply.text for call, _, _ in calls] == ["to ann@example.test now"] * 2
    stored = (tmp_path / "row.json").read_text()
    assert " now" in stored
    assert "ann@" not in stored


@pytest.mark.parametrize(
    ("path", "body", "kind"),
    [
        ("/model/m/invoke-with-response-stream", CLAUDE, "base64"),
        (f"{VERTEX}/m:rawPredict", CLAUDE, "text"),
        ("/api/chat", NAMED, "text"),
    ],
)
def test_replies_that_format_1_stored_unread_are_read(server, tmp_path, path, body, kind):
    server.respond = any_provider
    sent = httpx.post(server.origin + path, json=body)
    response = {"status": 200, "headers": {"content-type": sent.headers["content-type"]}}
    response[kind] = sent.text if kind == "text" else b64encode(sent.content).decode()
    request = {"method": "POST", "path": path, "json": body}
    entry = {"kind": "http", "request": request, "response": response}
    entry |= {"seconds": 1, "recorded_on": "2026-01-01"}
    (tmp_path / "row.json").write_text(json.dumps({"format": 1, "calls": [entry]}))
    with use_cassette(tmp_path / "row.json"):
        assert httpx.post(server.origin + path, json=body).content == sent.content
        assert tool_calls() == LOOKUP


@pytest.mark.parametrize("answer", [providers.converse, providers.anthropic_on_bedrock])
def test_aws_frames_survive_the_cassette_and_a_cut_anywhere(answer):
    content = b"".join(answer(True).body)
    lines = frames_to_lines(content)
    assert frames_to_lines(lines_to_frames(lines)) == lines
    for end in range(0, len(content), 7):
        cut = frames_to_lines(content[:end])
        assert cut == lines[: len(cut)] != lines


WORDS = "type role content parts text choices delta message output tool_calls function name index"
WORDS += " usage steps status done event_type candidates functionCall toolUse input model"
words = st.sampled_from(WORDS.split())
anything = st.recursive(
    st.none() | st.integers(0, 2) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=4),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(anything)
def test_no_body_crashes_a_reader(body):
    for wire_format in FORMATS:
        try:
            reply = wire_format.read_response(body, (), closed_early=False)
        except NoAnswer:
            pass
        else:
            assert isinstance(reply.text, str)
        request = dict.fromkeys([*wire_format.turn_keys, "system", "tools"], body)
        prompt = wire_format.prompt(request)
        assert all(isinstance(message["content"], str) for message in prompt.messages())
        assert all(isinstance(tool["name"], str) for tool in prompt.tool_list())
