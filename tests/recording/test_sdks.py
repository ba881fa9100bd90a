import pytest

from tests.support.project import rows
from tests.support.providers import any_provider
from tests.support.server import completion, failure, tool_call

KEY = "sk-test-0123456789abcdefghij"
KEYS = dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"], KEY)

APPLICATION = """
import os, anthropic, openai
from google import genai

SERVER = os.environ["SERVER"]
gpt, agpt = openai.OpenAI(base_url=SERVER), openai.AsyncOpenAI(base_url=SERVER)
claude, aclaude = anthropic.Anthropic(base_url=SERVER), anthropic.AsyncAnthropic(base_url=SERVER)
google = genai.Client(http_options={"base_url": SERVER})
CHAT = {"model": "m", "messages": [{"role": "user", "content": "hello"}]}
RESPONSES = {"model": "m", "input": "hello"}
CLAUDE = {**CHAT, "max_tokens": 9}
GEMINI = {"model": "m", "contents": "hello"}

def delta(chunk): return chunk.choices and chunk.choices[0].delta.content or ""
def parts(reply): return "".join(part.text or "" for part in reply.candidates[0].content.parts)

async def answer(way):
    match way:
        case "chat": return gpt.chat.completions.create(**CHAT).choices[0].message.content
        case "chat-stream":
            return "".join(map(delta, gpt.chat.completions.create(**CHAT, stream=True)))
        case "chat-async":
            return (await agpt.chat.completions.create(**CHAT)).choices[0].message.content
        case "chat-async-stream":
            chunks = await agpt.chat.completions.create(**CHAT, stream=True)
            return "".join([delta(chunk) async for chunk in chunks])
        case "responses": return gpt.responses.create(**RESPONSES).output_text
        case "responses-stream":
            events = gpt.responses.create(**RESPONSES, stream=True)
            return "".join(getattr(event, "delta", "") for event in events)
        case "claude": return claude.messages.create(**CLAUDE).content[0].text
        case "claude-async-stream":
            async with aclaude.messages.stream(**CLAUDE) as stream:
                return await stream.get_final_text()
        case "gemini": return parts(google.models.generate_content(**GEMINI))
        case "gemini-async": return parts(await google.aio.models.generate_content(**GEMINI))
        case "gemini-stream":
            return "".join(map(parts, google.models.generate_content_stream(**GEMINI)))
"""


def test_each_sdk_is_recorded_read_and_replayed_with_no_key(project, server):
    ways = [line.split('"')[1] for line in APPLICATION.splitlines() if ' case "' in line]
    project.write("app.py", APPLICATION)
    project.rows([{"id": way, "input": way} for way in ways])
    project.ini("eval_prices = m = 3, 6")
    project.test("""
        import app

        @pytest.mark.golden("rows.jsonl")
        async def test_app(case):
            assert exact_match(await app.answer(case.input), "Hi there")
            assert trajectory(tool_calls(), [{"name": "lookup", "arguments": {"order_id": 7}}])
    """)
    project.write(
        "test_later.py",
        """
        import os
        def test_sees_no_stand_in(): assert "stand-in" not in os.environ["OPENAI_API_KEY"]
    """,
    )
    server.respond = any_provider
    recorded = project.record(env=KEYS)
    replayed = project.replay(env=dict.fromkeys(KEYS, ""))
    for run in (recorded, replayed):
        assert (run.code, run.counts) == (0, (11, 0, 0))
        for case in run.cases.values():
            assert (case["input_tokens"], case["output_tokens"], case["calls"]) == (12, 7, 1)
            assert case["cost"] == pytest.approx((12 * 3 + 7 * 6) / 1e6)
            assert case["called_models"] == ["m"]
    assert KEY.encode() not in b"".join(project.files().values())


def test_a_framework_agent_replays(project, server):
    project.test("""
        import os
        from pydantic_ai import Agent

        agent = Agent("openai-chat:m")

        @agent.tool_plain
        def lookup(order_id: int) -> str: return "shipped"

        @pytest.mark.golden([{"input": "Where is 7?"}])
        async def test_agent(case):
            assert exact_match((await agent.run(case.input)).output, "It has shipped.")
            assert trajectory(tool_calls(), ["lookup"])
    """)
    project.env["OPENAI_BASE_URL"] = server.url

    def respond(request):
        if request.json["messages"][-1]["role"] == "tool":
            return "It has shipped."
        return completion(None, finish="tool_calls", tool_calls=[tool_call("lookup", order_id=7)])

    server.respond = respond
    assert project.record(env=KEYS).counts == (1, 0, 0)
    before = project.files()
    project.run("--eval-mode=rerecord", env=KEYS)
    assert project.files() == before
    assert project.replay().counts == (1, 0, 0)


def test_an_sdk_retry_is_no_error_but_a_swallowed_failure_or_cassette_miss_is(project, server):
    project.test("""
        import os, openai
        client = openai.OpenAI(base_url=os.environ["SERVER"], max_retries=1)

        @pytest.mark.golden([{"id": i, "input": i} for i in ("flaky", "down", "hidden")])
        def test_it(case):
            try:
                messages = [{"role": "user", "content": case.input}]
                client.chat.completions.create(model="m", messages=messages)
            except BaseException:
                pass
    """)
    replies = {
        "flaky": [failure(429, headers={"Retry-After-Ms": "1"}), "ok"],
        "down": [failure(500, headers={"Retry-After-Ms": "1"})] * 2,
        "hidden": [{"error": {"code": 502, "message": "upstream"}}],
    }
    server.respond = lambda request: replies[request.prompt].pop(0)
    assert project.record(env=KEYS).counts == (1, 0, 2)
    assert len(project.files()) == 1
    assert project.replay().suite["error_reasons"] == {"not recorded": 2}


def test_concurrent_async_streams_threads_and_tasks_land_in_their_own_cassettes(project):
    project.rows(rows(20))
    project.test("""
        import asyncio, os, threading, httpx, requests
        from concurrent.futures import ThreadPoolExecutor

        URL = os.environ["SERVER"] + "/v1/chat/completions"
        client, pool = httpx.AsyncClient(), ThreadPoolExecutor(3)

        def body(text, **more):
            message = {"role": "user", "content": f"{text}! [[sleep=0.02]]"}
            return {"model": "m", "messages": [message], **more}

        async def stream(text):
            async with client.stream("POST", URL, json=body(text, stream=True)) as response:
                assert b"[DONE]" in await response.aread()

        @pytest.mark.golden("rows.jsonl")
        async def test_it(case):
            thread = threading.Thread(target=lambda: requests.post(URL, json=body(case.id)))
            thread.start()
            pooled = asyncio.wrap_future(pool.submit(requests.post, URL, json=body(case.id)))
            await asyncio.gather(stream(case.id), pooled, asyncio.to_thread(thread.join))
    """)
    assert project.record("--eval-concurrency=20").counts == (20, 0, 0)
    for name, text in project.files().items():
        own = name.rpartition("/")[2].removesuffix(".json")
        assert text.count(b"! [[sleep") == text.count(f'"{own}! [[sleep'.encode()) > 0
    assert project.replay("--eval-concurrency=5").counts == (20, 0, 0)
