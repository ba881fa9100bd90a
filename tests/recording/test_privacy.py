import httpx
import pytest

from pytest_supportbot_evals import LLM, Blocked, recorded, use_cassette
from pytest_supportbot_evals.providers.formats import CHAT
from pytest_supportbot_evals.recording.store.cassette import Cassette
from tests.support.project import row
from tests.support.server import Response, failure

KEY = "sk-or-v1-9f8e7d6c5b4a39281706f5e4d3c2b1a0"
EMAIL = r"[\w.]+@[\w.]+\w"
OUTPUTS = ["--junitxml=junit.xml", "--html=report.html", "--eval-markdown=pr.md", "-rA"]


def everything_written(project, run):
    files = project.files(".")
    sources = ("test_evals.py", "rows.jsonl", "__pycache__")
    written = [f"{n}\n{t.decode()}" for n, t in files.items() if not n.startswith(sources)]
    return "\n".join([run.out, *written])


@pytest.mark.parametrize("option", ["-n0", "-n2", "--eval-concurrency=3", "-s"])
def test_no_credential_reaches_a_file_or_the_terminal(project, server, option):
    project.test("""
        import logging, os, warnings, httpx, requests
        SERVER, SECRET = os.environ["SERVER"], os.environ["UNREMARKABLE"]
        WAYS = {
            "header": lambda key: httpx.get(SERVER + "/echo", headers={"x-api-key": key}),
            "query": lambda key: requests.get(SERVER + "/refuse", params={"key": key}),
            "body": lambda key: requests.post(SERVER + "/echo", json={"auth": {"api_key": key}}),
            "user-info": lambda key: httpx.get(SERVER.replace("//", f"//me:{key}@") + "/refuse"),
        }

        @pytest.mark.golden([{"id": way, "input": way} for way in WAYS], baseline=True)
        def test_tool(case):
            key = case.id + SECRET
            response = WAYS[case.input](key)
            print(key), logging.error("sent %s", key), warnings.warn(key)
            response.raise_for_status()
            assert response.text * 9 == key, key

        @pytest.mark.golden([{"input": "a"}], models=["openai:m"])
        def test_model(llm): llm.chat("hello")
    """)

    def respond(request):
        echoed = f"{request.path} {request.headers} {request.body}"
        return {"echo": echoed} if "echo" in request.path else failure(500, echoed)

    server.respond = respond
    env = {"UNREMARKABLE": KEY, "OPENAI_API_KEY": KEY[::-1], "OPENAI_BASE_URL": server.url}
    args = [option, "--showlocals", "--snapshot-update", "--eval-retries=0", "--full-trace"]
    run = project.record(*args, *OUTPUTS, "-W", "always", env=env)
    assert run.counts == (0, 2, 3)
    written = everything_written(project, run)
    assert "[redacted]" in written
    assert not [
        part for key in (KEY, KEY[::-1]) for part in (key[:16], key[-12:]) if part in written
    ]


def test_a_token_from_a_response_is_not_kept_and_the_row_replays_with_any_key(tmp_path, server):
    def log_in_and_fetch(key):
        grant = httpx.post(f"{server.origin}/token?key={key}", data={"client_secret": key})
        bearer = {"Authorization": f"Bearer {grant.json()['access_token']}"}
        return httpx.get(server.origin + "/orders", headers=bearer).json()

    granted = Response({"access_token": KEY[::-1]}, headers={"Set-Cookie": f"session=c{KEY[5:]}"})
    server.respond = lambda request: granted if "token" in request.path else {"orders": 3}
    with use_cassette(tmp_path / "row.json", mode="record"):
        log_in_and_fetch(KEY)
    text = (tmp_path / "row.json").read_text()
    assert KEY[5:] not in text
    assert KEY[::-1] not in text
    for key in ("x", "another-real-key-123"):
        with use_cassette(tmp_path / "row.json"):
            assert log_in_and_fetch(key) == {"orders": 3}


def test_a_short_placeholder_is_left_alone(tmp_path, server):
    server.respond = lambda request: {"served_by": "ollama"}
    with use_cassette(tmp_path / "row.json", mode="record"):
        httpx.get(server.origin, headers={"Authorization": "Bearer ollama"})
    assert "ollama" in (tmp_path / "row.json").read_text()


def test_personal_data_is_written_nowhere_and_the_rows_still_replay(project):
    listed = [
        row("echoed", "ann@example.test", "ann@example.test"),
        row("bob@example.test", "cy@example.test", "di@example.test"),
    ]
    project.chat_suite(listed, "baseline=True")
    project.ini(f"eval_redact = {EMAIL}")
    for run in (project.record("--snapshot-update", *OUTPUTS), project.replay(*OUTPUTS)):
        assert (run.code, run.counts) == (0, (1, 1, 0))
        assert "example.test" not in everything_written(project, run)


def test_personal_data_that_is_streamed_in_pieces_is_found_and_restored(tmp_path, server):
    messages = [{"role": "user", "content": "<<to ann@example.test now>>"}]

    def streamed_text():
        body = {"model": "m", "messages": messages, "stream": True}
        lines = httpx.post(server.url + "/chat/completions", json=body).text.split("\n")
        return text_of(lines)

    def text_of(lines):
        return CHAT.read_response(None, lines, closed_early=False).text

    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode, redact=[EMAIL]):
            assert streamed_text() == "to ann@example.test now"
    (call,) = Cassette.parse((tmp_path / "row.json").read_bytes(), "row.json", None).calls
    assert text_of(call["response"]["lines"]) == "to [redacted:q{3}@q{7}.q{4} as request.0] now"


def test_model_text_commands_no_terminal_or_ci_runner(project):
    hostile = "x\n::error::made up\n\x1b[2J##[group]<b>"
    project.rows([row("score", hostile), row("plain", hostile)])
    project.test("""
        @pytest.mark.golden("rows.jsonl")
        def test_it(case, llm):
            print(text := llm.chat(case.input).text)
            assert Score(False, text, text) if case.id == "score" else False, text
    """)
    run = project.live()
    assert run.counts == (0, 2, 0)
    assert not [line for line in run.out.splitlines() if line.lstrip().startswith("::")]
    assert "\x1b" not in run.out
    assert "##[" not in run.out


LEAK_TEST = """
    import os

    @recorded
    def look_up(name): return os.environ["ADDRESS"]

    @pytest.mark.golden("rows.jsonl", baseline=True)
    def test_it(case):
        address = look_up(case.input)
        assert exact_match(address, case.expected) if case.expected else "@" not in address, "leak"
"""


def test_redaction_changes_no_outcome_between_record_and_replay(project):
    project.ini(f"eval_redact = {EMAIL}")
    project.test(LEAK_TEST)
    leak = {"id": "leak", "input": "ann"}
    project.rows([leak, {"id": "found", "input": "ann", "expected": "ann@example.test"}])
    first = project.record("--snapshot-update", env={"ADDRESS": "ann@example.test"})
    for run in (first, project.replay()):
        assert (run.code, run.counts, run.cases["leak"]["reason"]) == (0, (1, 1, 0), "leak")
    project.rows([leak, {"id": "found", "input": "ann", "expected": "bob@example.test"}])
    assert project.replay().cases["found"]["outcome"] == "miss"


@pytest.mark.parametrize(
    "send",
    [
        lambda url, key: httpx.post(url, data={"api_key": key}, files={"file": b"text"}),
        lambda url, key: httpx.get(url, params={"private_token": key}),
        lambda url, key: httpx.post(url, json={"key": key}),
        lambda url, key: httpx.post(
            f"{url}/v1/chat/completions",
            json={"model": "m", "tools": [{"headers": {"Authorization": f"Bearer {key}"}}]},
        ),
        lambda url, key: LLM("m").chat("hi", mcp_servers=[{"authorization_token": key}]),
        lambda url, key: recorded(lambda query, api_key: "found")("refunds", key),
    ],
)
def test_a_credential_is_found_wherever_it_travels(tmp_path, server, send):
    server.respond = lambda request: "ok"
    for mode, key in (("record", KEY), ("replay", "sk-another-0123456789")):
        with use_cassette(tmp_path / "row.json", mode=mode, base_url=server.url):
            send(server.origin, key)
    assert KEY not in (tmp_path / "row.json").read_text()


def test_an_ordinary_id_is_not_taken_for_a_credential(tmp_path, server):
    body = {
        "key": "docs/2027/returns-policy.md",
        "token": "RST-482913",
        "password": "Click a link.",
    }
    server.respond = lambda request: Response(body, headers={"X-Total-Count": "3"})
    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode, headers=["X-Total-Count"]):
            response = httpx.get(server.origin, params={"key": "SUP-10231"})
            assert (response.json(), response.headers["x-total-count"]) == (body, "3")
    with use_cassette(tmp_path / "row.json"), pytest.raises(Blocked):
        httpx.get(server.origin, params={"key": "SUP-99992"})


def test_record_sends_no_mask_to_a_live_service(tmp_path, server):
    server.respond = lambda request: {"access_token": KEY}
    for path in ("/orders", "/refunds"):
        with use_cassette(tmp_path / "row.json", mode="record"):
            token = httpx.post(server.origin + "/token").json()["access_token"]
            httpx.get(server.origin + path, headers={"Authorization": token})
    assert server.requests[-1].headers["authorization"] == KEY
