"""Writes to other services, `eval_frozen` and `outage`."""

import pytest

from tests.support.project import row, rows
from tests.support.server import Server

REFUNDING = """
import os, httpx

@pytest.mark.golden("rows.jsonl")
def test_refund(case, llm):
    shop = os.environ["SHOP"]
    for _ in range(int(os.environ.get("LOOKUPS", 1))):
        assert httpx.get(f"{shop}/orders/{case.id}").json() == {"ok": True}
    if not os.environ.get("FORGETFUL"):
        httpx.post(f"{shop}/refund", json={"order": case.id, "sum": os.environ.get("SUM")})
    if not os.environ.get("SILENT"):
        assert exact_match(llm.chat(case.input).text, case.expected)
"""


@pytest.fixture
def shop(project):
    with Server() as shop:
        shop.respond = lambda request: {"ok": True}
        project.env["SHOP"] = shop.origin
        project.rows(rows(right=2))
        project.test(REFUNDING)
        yield shop


@pytest.mark.parametrize("gone", [{}, {"LOOKUPS": "0", "SILENT": "1"}], ids=["write", "all calls"])
def test_a_write_that_is_no_longer_sent_fails_until_it_is_recorded(project, shop, gone):
    project.record()
    env = {"FORGETFUL": "1", **gone}
    run = project.replay(env=env)
    assert (run.code, run.counts) == (1, (0, 0, 2))
    assert "/refund when this row was recorded" in run.out
    assert "--eval-mode=record" in run.cases["right-0"]["detail"]
    project.record(env=env)
    assert "recorded write not sent" not in project.replay(env=env).out


def test_a_read_may_go_unsent(project, shop):
    project.record()
    assert project.replay(env={"LOOKUPS": "0"}).code == 0


def test_a_write_from_a_fixtures_teardown_counts_as_sent(project, shop):
    project.test("""
        import os, httpx

        @pytest.fixture
        def cart():
            yield
            httpx.post(os.environ["SHOP"] + "/empty")

        @pytest.mark.golden("rows.jsonl")
        def test_cart(case, llm, cart):
            assert exact_match(llm.chat(case.input).text, case.expected)
    """)
    project.record()
    assert project.replay().code == 0


@pytest.mark.parametrize("options", [[], ["-n2"]])
def test_every_output_lists_the_writes_that_were_sent(project, shop, options):
    run = project.live("--eval-repeat=3", "--eval-markdown=run.md", "--html=run.html", *options)
    assert run.record["writes"] == {f"POST {shop.origin}/refund": 6}
    for text in (run.out, *((project.path / name).read_text() for name in ("run.md", "run.html"))):
        assert "6 writes to other services" in text
        assert "/refund" in text


def test_a_replay_lists_only_the_writes_to_a_service_that_is_kept_live(project, shop):
    assert project.record().record["writes"]
    assert project.replay().record["writes"] == {}
    project.ini(f"eval_passthrough = {shop.address}")
    run = project.replay()
    assert (run.code, run.record["writes"]) == (0, {f"POST {shop.origin}/refund": 2})


@pytest.mark.parametrize("frozen", ["{}", "http://{}/", "*"])
@pytest.mark.parametrize(
    "options",
    [
        ["--eval-mode=live", "--eval-repeat=3", "--eval-concurrency=4"],
        ["--eval-mode=live", "--eval-model=another"],
        ["--eval-mode=rerecord"],
    ],
)
def test_a_frozen_service_answers_from_its_recording(project, server, shop, frozen, options):
    project.ini(f"eval_frozen = {frozen.format(shop.address)}")
    assert project.record().code == 0
    assert len(shop.requests) == 4
    server.requests.clear()
    run = project.run(*options, env={"LOOKUPS": "2"})
    assert (run.code, run.record["writes"], len(shop.requests)) == (0, {}, 4)
    assert len(server.requests) == run.counts[0]
    assert project.replay().code == 0


@pytest.mark.parametrize("mode", ["live", "rerecord"])
def test_only_record_sends_a_frozen_service_a_new_request(project, shop, mode):
    project.ini(f"eval_frozen = {shop.address}")
    project.record()
    run = project.run(f"--eval-mode={mode}", "--eval-max-error-rate=0.9", env={"SUM": "5"})
    assert (run.code, run.counts, len(shop.requests)) == (1, (0, 0, 2), 4)
    assert "/refund was not sent" in run.out
    assert project.replay().code == 0
    assert project.record(env={"SUM": "5"}).code == 0
    assert len(shop.requests) == 6


def test_a_frozen_service_is_not_reached_by_a_client_that_cannot_be_recorded(project, shop):
    project.ini(f"eval_frozen = {shop.address}")
    project.test(f"""
        import socket

        @pytest.mark.golden("rows.jsonl")
        def test_raw(case):
            socket.create_connection(("127.0.0.1", {shop.server_port})).close()
    """)
    assert project.live().counts == (0, 0, 2)


def test_a_recorded_function_is_frozen_by_its_name(project, shop):
    project.test("""
        import os, httpx

        @recorded
        def sendRefund(order):
            return httpx.post(os.environ["SHOP"] + "/refund", json=order).json()

        @pytest.mark.golden("rows.jsonl")
        def test_refund(case, llm):
            assert sendRefund(case.id) and llm.chat(case.input)
    """)
    project.record()
    assert "Add sendRefund, whose" in project.live("-o", "eval_frozen=*").out
    assert project.live("-o", "eval_frozen=* sendRefund").code == 0
    assert len(shop.requests) == 2


def test_a_dry_run_foresees_no_write_to_a_frozen_service(project, shop):
    project.record()
    assert "/refund" in project.live("--eval-dry-run").out
    project.ini(f"eval_frozen = {shop.address}")
    assert "/refund" not in project.live("--eval-dry-run").out


CLIENTS = """
import asyncio, os, urllib.error, urllib.request
import aiohttp, httpx, requests

URL = os.environ["SHOP"] + "/refund"

async def with_aiohttp():
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await session.post(URL, json={"order": 1})

async def with_async_httpx():
    async with httpx.AsyncClient() as client:
        (await client.post(URL, json={"order": 1})).raise_for_status()

SEND = {
    "httpx": lambda: httpx.post(URL, json={"order": 1}).raise_for_status(),
    "async": lambda: asyncio.run(with_async_httpx()),
    "requests": lambda: requests.post(URL, json={"order": 1}).raise_for_status(),
    "aiohttp": lambda: asyncio.run(with_aiohttp()),
    "urllib": lambda: urllib.request.urlopen(URL, b"order=1"),
}

@pytest.mark.golden([{"id": name, "input": name} for name in SEND])
def test_outage(case):
    with outage("*/refund", status=502), pytest.raises(Exception, match="502"):
        SEND[case.id]()
    timeouts = (httpx.TimeoutException, requests.Timeout, TimeoutError, urllib.error.URLError)
    with outage("POST /refund", timeout=True), pytest.raises(timeouts):
        SEND[case.id]()
    assert [call["name"] for call in service_calls()] == ["POST /refund"] * 2
"""


@pytest.mark.parametrize("mode", ["replay", "record", "rerecord", "live"])
def test_an_outage_reaches_each_client_and_goes_nowhere(project, shop, mode):
    project.test(CLIENTS)
    run = project.run(f"--eval-mode={mode}", "--eval-concurrency=3")
    assert (run.code, run.counts, run.record["writes"]) == (0, (5, 0, 0), {})
    assert (shop.requests, project.files()) == ([], {})


FALLING_BACK = """
import os, openai

sdk = openai.OpenAI(base_url=os.environ["SERVER"] + "/v1", api_key="x")

def through_sdk(model, text):
    messages = [{"role": "user", "content": text}]
    return sdk.chat.completions.create(model=model, messages=messages).choices[0].message.content

def through_ours(model, text):
    return LLM(model).chat(text).text

def bot(ask, text):
    try:
        return ask("first", text)
    except (openai.APIError, ModelError):
        if os.environ.get("FRAGILE"):
            raise
        return ask("second", text)

@pytest.mark.parametrize("ask", [through_sdk, through_ours])
@pytest.mark.golden("rows.jsonl", max_error_rate=0.9)
def test_fallback(case, ask):
    with outage(os.environ.get("PATTERN", "first")):
        assert exact_match(bot(ask, case.input), case.expected)
"""


def test_a_models_outage_is_graded_on_the_fallback(project, server):
    project.rows([row("a")])
    project.test(FALLING_BACK)
    assert project.record().counts == (2, 0, 0)
    assert [request.json["model"] for request in server.requests] == ["second"] * 2
    assert project.replay().code == 0
    for env in ({"FRAGILE": "1"}, {"PATTERN": "*/chat/completions"}):
        run = project.live(env=env)
        assert (run.code, run.counts) == (1, (0, 0, 2))
        assert not any(case["tolerated"] for case in run.record["cases"])


def test_an_outage_that_matches_nothing_fails_the_suite(project):
    project.rows([row("a")])
    project.test(FALLING_BACK)
    run = project.live(env={"PATTERN": "frist"})
    assert run.code == 1
    assert "outage('frist') matched no request" in run.out


@pytest.mark.parametrize(("scope", "counts"), [("function", (1, 0, 0)), ("module", (0, 0, 1))])
def test_an_outage_may_come_from_a_fixture_of_the_row_alone(project, scope, counts):
    project.rows([row("a")])
    project.test(f"""
        @pytest.fixture(scope="{scope}")
        def down():
            with outage("m"):
                yield

        @pytest.mark.golden("rows.jsonl")
        def test_down(case, llm, down):
            with pytest.raises(ModelError):
                llm.chat(case.input)
    """)
    assert project.live().counts == counts


def test_an_outage_stays_in_its_row_and_spares_the_judge(project, server):
    server.respond = lambda request: '{"reason": "fine", "verdict": "pass"}'
    project.rows([row(f"r{n}", down=n % 2) for n in range(8)])
    project.test("""
        import contextlib, time

        @pytest.mark.golden("rows.jsonl", judges=["j"])
        def test_some(case, llm, judge):
            with outage("*") if case["down"] else contextlib.nullcontext():
                time.sleep(0.05)
                with pytest.raises(ModelError) if case["down"] else contextlib.nullcontext():
                    llm.chat(case.input)
                assert judge("Sorry.", "It apologises.")
    """)
    assert project.live("--eval-concurrency=8").counts == (8, 0, 0)
