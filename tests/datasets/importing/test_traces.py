"""One conversation, in which an agent looks an order up, as each tracer and exporter writes it."""

import json
import random

import pytest

QUESTION, ANSWER, ARGUMENTS = "Where is order 7?", "It ships today.", {"order": 7}
CALL = {"name": "find_order", "arguments": ARGUMENTS}
ROW = {"input": QUESTION, "output": ANSWER, "tool_calls": [CALL]}
J = json.dumps


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def chat(question, answer, *earlier):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": J([said("system", "Be kind."), *earlier, said("user", question)]),
        "gen_ai.output.messages": J(
            [said("assistant", answer) if isinstance(answer, str) else answer]
        ),
    }


def event(name, **attributes):
    return {"name": name, "attributes": attributes}


ASKS = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", **CALL}]}
OLDER_PROMPT = {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": QUESTION}
INFERENCE_PROMPT = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": QUESTION,
}
INFERENCE_CALL = "llm.output_messages.0.message.tool_calls.0.tool_call.function"
ADK_REQUEST = J({"contents": [{"role": "user", "parts": [{"text": QUESTION}]}]})
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find_order"}
USER_EVENT = event("gen_ai.user.message", content=J([{"text": QUESTION}]))
# The attributes of a model call, the tool and a second model call.
DIALECTS = {
    "current": [chat(QUESTION, ASKS), TOOL, chat(QUESTION, ANSWER)],
    "older": [
        OLDER_PROMPT
        | {"gen_ai.completion.0.tool_calls.0.name": "find_order"}
        | {"gen_ai.completion.0.tool_calls.0.arguments": J(ARGUMENTS)}
        | {"llm.request.type": "chat"},
        {},
        OLDER_PROMPT | {"gen_ai.completion.0.content": ANSWER, "llm.request.type": "chat"},
    ],
    "events": [
        {"gen_ai.operation.name": "chat", "events": [USER_EVENT]},
        TOOL | {"events": [event("gen_ai.tool.message", content=J(ARGUMENTS))]},
        {"events": [USER_EVENT, event("gen_ai.choice", message=J([{"text": ANSWER}]))]},
    ],
    "details event": [
        {"events": [event("gen_ai.client.inference.operation.details", **chat(QUESTION, reply))]}
        for reply in (ASKS, ANSWER)
    ],
    "adk": [
        {"gcp.vertex.agent.llm_request": ADK_REQUEST},
        TOOL | {"gcp.vertex.agent.tool_call_args": J(ARGUMENTS)},
        {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "(merged tools)"},
        {
            "gcp.vertex.agent.llm_response": J(
                {"content": {"role": "model", "parts": [{"text": ANSWER}]}}
            )
        },
    ],
    "openinference": [
        INFERENCE_PROMPT
        | {f"{INFERENCE_CALL}.name": "find_order", f"{INFERENCE_CALL}.arguments": J(ARGUMENTS)},
        {"openinference.span.kind": "TOOL", "tool.name": "find_order", "input.value": "7"},
        INFERENCE_PROMPT
        | {"llm.output_messages.0.message.contents.0.message_content.text": ANSWER},
    ],
}


def span(number, attributes, parent=0, trace="t", end=None, name="step"):
    return {
        "trace_id": trace,
        "span_id": f"s{number}",
        "parent_span_id": None if parent is None else f"s{parent}",
        "name": name,
        "start_time": 100 + 10 * number,
        "end_time": end or 105 + 10 * number,
        "attributes": {key: value for key, value in attributes.items() if key != "events"},
        "events": attributes.get("events", []),
    }


def trace(*children, root=None, **options):
    inner = [span(number, each, **options) for number, each in enumerate(children, start=1)]
    return [*reversed(inner), span(0, root or {}, parent=None, end=999, **options)]


def pairs(attributes, wrap=lambda value: {"stringValue": value}):
    return [{"key": key, "value": wrap(value)} for key, value in attributes.items()]


def otlp(spans, outer="resourceSpans", inner="scopeSpans"):
    written = [
        {
            "traceId": s["trace_id"],
            "spanId": s["span_id"],
            "parentSpanId": s["parent_span_id"] or "",
            "startTimeUnixNano": str(s["start_time"]),
            "endTimeUnixNano": str(s["end_time"]),
            "attributes": pairs(s["attributes"]),
            "events": [e | {"attributes": pairs(e["attributes"])} for e in s["events"]],
        }
        for s in spans
    ]
    return {outer: [{"resource": {}, inner: [{"spans": written}]}]}


def jaeger(spans):
    written = [
        {
            "traceID": s["trace_id"],
            "spanID": s["span_id"],
            "references": [{"spanID": s["parent_span_id"]}] if s["parent_span_id"] else [],
            "startTime": s["start_time"],
            "duration": s["end_time"] - s["start_time"],
            "tags": pairs(s["attributes"], str),
            "logs": [
                {"fields": pairs({"event": e["name"], **e["attributes"]}, str)} for e in s["events"]
            ],
        }
        for s in spans
    ]
    return {"data": [{"traceID": "t", "spans": written, "processes": {}}]}


def console(s):
    """As the Python SDK prints a span."""
    times = {key: f"2026-01-02T03:04:05.{s[key]:06}Z" for key in ("start_time", "end_time")}
    ids = {
        "context": {key: s[key] for key in ("trace_id", "span_id")},
        "parent_id": s["parent_span_id"],
    }
    return J({"attributes": s["attributes"], "events": s["events"], **times, **ids}, indent=4)


EXPORTS = {
    "flat list": lambda spans: J(spans, indent=1),
    "flat lines": list,
    "console": lambda spans: "\n".join(map(console, spans)),
    "otlp": lambda spans: J(otlp(spans)),
    "collector file": lambda spans: [otlp([each]) for each in spans],
    "tempo": lambda spans: J(otlp(spans, "batches", "instrumentationLibrarySpans")),
    "tempo v2": lambda spans: J({"trace": otlp(spans)}),
    "jaeger": lambda spans: J(jaeger(spans)),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_row_in_every_export(imported, dialect):
    for name, export in EXPORTS.items():
        assert imported(export(trace(*DIALECTS[dialect]))) == [ROW], name


def test_a_phoenix_dataframe(imported):
    record = {
        "context.span_id": "a",
        "context.trace_id": "t",
        "span_kind": "LLM",
        "attributes.llm.input_messages": [{"message.role": "user", "message.content": QUESTION}],
        "attributes.llm.output_messages": [{"message": {"role": "assistant", "content": ANSWER}}],
    }
    assert imported([record]) == [{"input": QUESTION, "output": ANSWER}]


def test_interleaved_traces_are_joined_in_any_order(imported):
    spans = [
        each
        for n in range(30)
        for each in trace(chat(f"q{n}", ASKS), TOOL, chat(f"q{n}", f"a{n}"), trace=f"t{n}")
    ]
    random.Random(1).shuffle(spans)
    found = {row["input"]: (row["output"], row["tool_calls"]) for row in imported(spans)}
    assert found == {f"q{n}": (f"a{n}", [CALL]) for n in range(30)}


def test_a_sub_agent_gives_its_calls_but_not_the_question_or_answer(imported):
    inner_call = {
        "role": "assistant",
        "parts": [{"type": "tool_call", "name": "sql", "arguments": {}}],
    }
    spans = trace(chat(QUESTION, ASKS), TOOL)
    spans += [
        span(3, chat("order 7", inner_call), parent=2),
        span(4, chat("order 7", "row"), parent=2),
    ]
    [row] = imported([*spans, span(5, chat(QUESTION, ANSWER))])
    assert row == ROW | {"tool_calls": [CALL, {"name": "sql", "arguments": {}}]}


def test_a_call_traced_by_a_framework_and_its_sdk_counts_once(imported):
    assert imported([*trace(*DIALECTS["current"]), span(9, chat(QUESTION, ASKS), parent=1)]) == [
        ROW
    ]


DOCUMENT = "Orders ship within a day."
PROMPT = chat(f"Context: {DOCUMENT}\nQuestion: {QUESTION}", ANSWER)
RETRIEVER = {
    "openinference.span.kind": "RETRIEVER",
    "input.value": QUESTION,
    "retrieval.documents.0.document.content": DOCUMENT,
}
GENAI_RETRIEVAL = {
    "gen_ai.operation.name": "retrieval",
    "gen_ai.retrieval.query.text": QUESTION,
    "gen_ai.retrieval.documents": J([{"id": "d", "content": DOCUMENT}]),
}


@pytest.mark.parametrize(
    ("root", "retrieval"),
    [
        ({"input.value": QUESTION}, RETRIEVER | {"input.value": "order status"}),
        ({"input.value": J({"user": "u1", "ticket": QUESTION})}, RETRIEVER | {"input.value": "7"}),
        ({"traceloop.entity.input": J({"args": [], "kwargs": {"question": QUESTION}})}, RETRIEVER),
        ({"output.value": "<app.Reply object at 0x7f>"}, RETRIEVER),
        ({}, GENAI_RETRIEVAL),
    ],
)
def test_the_question_is_the_user_s_and_not_the_prompt_around_it(imported, root, retrieval):
    [row] = imported(trace(retrieval, PROMPT, root=root))
    assert row == {"input": QUESTION, "output": ANSWER, "context": [DOCUMENT]}


def test_a_guardrail_is_no_part_of_the_conversation(imported):
    guard = {"openinference.span.kind": "GUARDRAIL"}
    checks = [span(n + 3, chat("Is this safe?", "yes"), parent=n) for n in (1, 3)]
    assert imported(trace(guard, chat(QUESTION, ANSWER), guard) + checks) == [
        {"input": QUESTION, "output": ANSWER}
    ]


def test_a_run_that_ended_early_has_no_answer(imported):
    [row] = imported(trace(chat(QUESTION, "billing"), chat(QUESTION, ASKS)))
    assert row == ROW | {"output": None}


def test_each_turn_of_one_trace_has_its_own_answer(imported):
    earlier = said("user", "Hello"), said("assistant", "Hi.")
    first, second = imported(trace(chat("Hello", "Hi."), chat(QUESTION, ANSWER, *earlier)))
    assert first == {"input": "Hello", "output": "Hi."}
    history = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi."}]
    assert second == {"input": QUESTION, "output": ANSWER, "history": history}


def test_spans_without_content_say_what_was_looked_for(run_import):
    result = run_import(trace({"gen_ai.operation.name": "chat"}))
    assert result.exit_code == 2
    assert "gen_ai.input.messages" in result.stderr
    assert "content capture" in result.stderr


def test_a_trace_that_is_its_own_ancestor_is_skipped(run_import):
    loop = [span(1, chat("a", "b"), parent=2, trace="x"), span(2, {}, parent=1, trace="x")]
    assert "Skipped 1: a trace with no user" in run_import(loop + trace(chat("q", "a"))).stdout


HUMAN = {"type": "human", "content": QUESTION}
AI_CALL = {"type": "ai", "content": "", "tool_calls": [{"name": "find_order", "args": ARGUMENTS}]}
STATE = {
    "messages": [
        HUMAN,
        AI_CALL,
        {"type": "tool", "content": "ok"},
        {"type": "ai", "content": ANSWER},
    ]
}
OBSERVATIONS = [
    {"id": "a", "type": "GENERATION", "input": [{"role": "user", "content": QUESTION}]},
    {"id": "b", "type": "TOOL", "name": "find_order", "input": "{'order': 7}"},
    {"id": "c", "type": "GENERATION", "output": J({"role": "assistant", "content": ANSWER})},
]
LANGFUSE = {
    "download": {
        "trace": {"id": "t", "input": J(J(QUESTION))},
        "observations": [each | {"traceId": "t"} for each in OBSERVATIONS],
    },
    "trace from the api": {"id": "t", "observations": OBSERVATIONS},
    "page of traces": {"data": [{"id": "t", "htmlPath": "/", "input": [HUMAN], "output": STATE}]},
    "blob export": [each | {"trace_id": "t", "parent_observation_id": ""} for each in OBSERVATIONS],
    "ingestion batch": {
        "batch": [
            {"type": "trace-create", "body": {"id": "t", "input": QUESTION}},
            {"type": "span-create", "body": {"id": "a", "traceId": "t"}},
            {"type": "span-update", "body": {"id": "a", "traceId": "t", "output": STATE}},
        ]
    },
}


def constructor(kind, **kwargs):
    return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": kwargs}


ASKED = {"messages": [[constructor("HumanMessage", content=QUESTION)]]}
GENERATED = {
    "generations": [[{"text": ANSWER, "message": constructor("AIMessage", content=ANSWER)}]]
}
TOOL_RUN = {
    "id": "b",
    "run_type": "tool",
    "name": "find_order",
    "inputs": {"input": "{'order': 7}"},
}
MODEL_RUN = {"id": "c", "run_type": "llm", "inputs": ASKED}
LANGSMITH = {
    "root only": {
        "id": "a",
        "run_type": "chain",
        "inputs": J({"messages": [["user", QUESTION]]}),
        "outputs": J(STATE),
    },
    "nested": {
        "id": "a",
        "run_type": "chain",
        "child_runs": [TOOL_RUN, MODEL_RUN | {"outputs": GENERATED}],
    },
    "post and patch": {
        "post": [run | {"trace_id": "a", "parent_run_id": "a"} for run in (TOOL_RUN, MODEL_RUN)],
        "patch": [{"id": "c", "trace_id": "a", "parent_run_id": "a", "outputs": GENERATED}],
    },
}


@pytest.mark.parametrize(
    "export", [*LANGFUSE.values(), *LANGSMITH.values()], ids=[*LANGFUSE, *LANGSMITH]
)
def test_langfuse_and_langsmith(imported, export):
    assert imported(J(export, indent=2)) == [ROW]


def test_langchain_s_documents_are_the_context(imported):
    documents = [{"page_content": DOCUMENT, "metadata": {}}]
    texts = {"input": {"question": QUESTION}, "output": {"answer": ANSWER}}
    retriever = {"id": "b", "run_type": "retriever", "outputs": {"documents": documents}}
    run = {f"{key}s": value for key, value in texts.items()} | {"run_type": "chain", "id": "a"}
    fuse = {"id": "t", "observations": [{"id": "b", "type": "SPAN", "output": documents}], **texts}
    for record in (run | {"child_runs": [retriever]}, fuse):
        assert imported([record]) == [{"input": QUESTION, "output": ANSWER, "context": [DOCUMENT]}]


def test_only_the_documents_that_an_outer_retriever_kept_are_the_context(imported):
    inner = span(5, RETRIEVER | {"retrieval.documents.1.document.content": "dropped"}, parent=1)
    assert imported([*trace(RETRIEVER, PROMPT), inner])[0]["context"] == [DOCUMENT]


def test_a_structured_answer_is_kept_whole(imported):
    generation = OBSERVATIONS[0] | {"traceId": "t", "output": {"team": "billing"}}
    assert imported([generation]) == [{"input": QUESTION, "output": {"team": "billing"}}]
