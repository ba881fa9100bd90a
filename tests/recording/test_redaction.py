"""A value that `eval_redact` lists is in no file and no output, however it travels."""

import base64
import html
import json
import quopri
import random
import re
from urllib.parse import quote, quote_plus, unquote_plus

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_supportbot_evals import recorded, use_cassette
from pytest_supportbot_evals.core.personal import Pattern
from pytest_supportbot_evals.core.redaction import Redactor
from pytest_supportbot_evals.recording.store.cassette import Cassette
from tests.support.project import row
from tests.support.server import Response, chat_stream, completion, tool_call

EMAIL = r"[\w.+-]+@[\w.-]+\w"
PATTERNS = [r"\b\d{3}-\d{2}-\d{4}\b", EMAIL, r"\b\d{16}\b", "José Núñez", r"\b\d{4} \d{4} \d{4}\b"]
# Each value, and what no encoding of it changes.
VALUES = {
    "078-05-1120": "078-05",
    "jane.doe@example.test": "jane.doe",
    "4111222233334444": "41112222",
    "José Núñez": "Jos",
    "5500 6677 8899": "6677",
}
ENCODINGS = {
    "JSON": json.dumps,
    "JSON in UTF-8": lambda text: json.dumps(text, ensure_ascii=False),
    "JSON for a page": lambda text: json.dumps(text).replace("@", "\\u0040").replace("/", "\\/"),
    "repr": repr,
    "ascii": ascii,
    "bytes": lambda text: repr(text.encode()),
    "URL": quote,
    "query": lambda text: "q=" + quote_plus(text),
    "HTML": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "base64": lambda text: base64.b64encode(f"Dear all, {text}".encode()).decode(),
    "e-mail": lambda text: quopri.encodestring(text.encode()).decode(),
}
OUTPUTS = ["--junitxml=junit.xml", "--html=report.html", "--eval-markdown=pr.md", "-rA"]

edges = st.sampled_from(["", " ", "\n", "\t", "\r\n", '"', "’", "Call: ", "😀", "(", "x " * 60])
# An e-mail's line break may cut an escape in two, which is not followed under further encodings.
encodings = st.lists(st.sampled_from(sorted(ENCODINGS)), max_size=3).filter(
    lambda names: "e-mail" not in names[1:] or names in (["URL", "e-mail"], ["query", "e-mail"])
)


def encoded(text, names):
    for name in names:
        text = ENCODINGS[name](text)
    return text


def readings(text, depth=4):
    """The text, and what a reader could decode from it."""
    yield text
    plain = html.unescape(unquote_plus(re.sub(r"=(\\+n|\n)", "", text)))
    if depth and plain != text:
        yield from readings(plain, depth - 1)
    for run in re.findall(r"[A-Za-z0-9+/]{16,}", text) if depth else ():
        for start in range(4):
            whole = run[start:] + "AAA"
            held = base64.b64decode(whole[: len(whole) // 4 * 4]).decode(errors="replace")
            yield from readings(held, depth - 1)


def leaks(text, parts):
    return {part for reading in readings(text) for part in parts if part in reading}


@settings(derandomize=True, deadline=None, max_examples=1500)
@given(st.sampled_from(sorted(VALUES)), edges, edges, encodings)
def test_a_value_is_found_under_any_encodings(value, before, after, names):
    text = encoded(before + value + after[::-1], names)
    assert leaks(text, [VALUES[value]])
    assert not leaks(Redactor(PATTERNS).printed(text), [VALUES[value]])


def chat(server, text="hi", **more):
    body = {"model": "m", "messages": [{"role": "user", "content": text}], **more}
    return httpx2.post(f"{server.url}/chat/completions", json=body)


def with_logprobs(text):
    reply = completion(text)
    tokens = [{"token": c, "bytes": [*c.encode()], "top_logprobs": [{"token": c}]} for c in text]
    reply["choices"][0]["logprobs"] = {"content": tokens}
    return reply


def in_charset(name):
    kind = {"Content-Type": f"text/plain; charset={name}"}
    return lambda text: Response(f"é {text}".encode(name, "xmlcharrefreplace"), headers=kind)


SENT = {
    "prompt": chat,
    "path": lambda server, text: httpx2.get(f"{server.origin}/{quote(text)}"),
    "query": lambda server, text: httpx2.get(server.origin, params={"q": text}),
    "form": lambda server, text: httpx2.post(server.origin, data={"q": text}),
    "key": lambda server, text: httpx2.post(server.origin, json={"a": [{text: 1}]}),
    "upload": lambda server, text: httpx2.post(server.origin, files={"f": text.encode()}),
    "function": lambda server, text: recorded(lambda given: {"found": [given]})(text),
}
ANSWERED = {
    "model: text": completion,
    "model: tool call": lambda text: completion(None, tool_calls=[tool_call("send", body=text)]),
    "model: stream": chat_stream,
    "model: logprobs": with_logprobs,
    "JSON": lambda text: {"a": [{"b": text}]},
    "header": lambda text: Response({}, headers={"Link": f"</?q={quote(text)}>"}),
    "Latin-1": in_charset("latin-1"),
    "UTF-16": in_charset("utf-16"),
}


@pytest.mark.parametrize("place", [*SENT, *ANSWERED])
def test_a_value_reaches_no_cassette_from_any_place_and_the_call_replays(tmp_path, server, place):
    chance = random.Random(place)
    for number, (value, telltale) in enumerate(VALUES.items()):
        names = chance.sample(sorted(ENCODINGS), number % 3)
        text, file = encoded(f"Call:\n{value}\n", names), tmp_path / f"{number}.json"
        server.respond = lambda request, text=text: ANSWERED.get(place, completion)(
            text if place in ANSWERED else "ok"
        )
        for mode in ("record", "replay"):
            with use_cassette(file, mode=mode, redact=PATTERNS):
                if place in SENT:
                    SENT[place](server, text)
                elif place.startswith("model"):
                    chat(server, stream=place.endswith("stream"))
                else:
                    httpx2.get(server.origin)
        (call,) = Cassette.parse(file.read_bytes(), file.name, None).calls
        response = call["response"]
        body = base64.b64decode(response.get("base64", "")).replace(b"\0", b"").decode("latin-1")
        pieces = re.findall(r'"(?:token|content)\\?": \\?"(.*?)\\?"', json.dumps(response))
        stored = "\n".join([json.dumps(call), body, "".join(pieces), "".join(pieces[::2])])
        assert not leaks(stored, [telltale]), (value, names)
        assert leaks(stored, ["redacted"])


@pytest.mark.parametrize("length", [86, 87, 88, 89, 90, 135])
def test_an_e_mail_in_base64_stays_one_that_can_be_read(length):
    body = base64.encodebytes(b" " * length + b"write to jane@example.test now").decode()
    redacted = Redactor([EMAIL]).text(f"{body}--boundary--")
    assert base64.b64decode(redacted.partition("--")[0]).endswith(b"write to [redacted] now")


def test_a_number_is_redacted_and_replays_as_a_number(tmp_path, server):
    server.respond = lambda request: {"card": 4111222233334444, "total": 12}
    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode, redact=PATTERNS):
            answer = httpx2.post(server.origin, json={"old": 4111222233335555}).json()
    assert answer == {"card": 7777777777777777, "total": 12}
    assert "41112222" not in (tmp_path / "row.json").read_text()


@pytest.mark.parametrize("pattern", [EMAIL, r"(?P<user>[\w.]{1,})@([\w.]+)"])
def test_an_image_is_left_whole_and_a_long_word_takes_no_time(pattern):
    """With the plain pattern each of these would take hours."""
    image = base64.b64encode(random.Random(0).randbytes(1_000_000)).decode()
    for bulk in (image, "a." * 500_000):
        assert Redactor([pattern]).text(f"{bulk} jane@example.test") == f"{bulk} [redacted]"


SHAPES = [EMAIL, r"\b[a.]+@a\b", r"([a.]+)@(\w+)", r"(?i)(?P<n>\w{2,}@A|b\.)", r"(a+\.)?b@"]
SHAPES += [r"([ab]+\.)?@", r"(?:[ab]+\.?){2}@", r"(\w+)@\1", r"(?:\w+\.)+a", r"\w+?@"]


@settings(derandomize=True, deadline=None, max_examples=1000)
@given(st.sampled_from(SHAPES), st.text("ab.@ ", max_size=14))
def test_the_fast_search_finds_what_the_pattern_does(shape, text):
    found = [match.span() for match in Pattern(re.compile(shape)).matches(text)]
    assert found == [match.span() for match in re.finditer(shape, text)]


def written(project, run):
    files = project.files(".")
    sources = ("test_evals.py", "rows.jsonl", "__pycache__", "pytest.ini")
    kept = [f"{n}\n{t.decode()}" for n, t in files.items() if not n.startswith(sources)]
    return "\n".join([run.out, *kept])


FAILING = """
import json, logging

@pytest.mark.golden("rows.jsonl", baseline=True)
def test_it(case, llm):
    reply = llm.chat(case.input)
    text = reply.text
    print(json.dumps(text)), logging.warning("%r", text)
    how = case.id.partition("-")[0]
    if how == "repr": assert text == "other"
    if how == "arguments": assert trajectory(tool_calls(), [{"name": "send", "arguments": {}}] * 2)
    if how == "message": assert False, text
    if how == "score": assert exact_match(text, "other")
    if how == "error": raise KeyError(text)
"""


@pytest.mark.parametrize("options", [(), ("-n2", "-vv", "--showlocals")])
def test_no_output_of_a_failing_run_holds_a_value_or_a_part_of_it(project, server, options):
    """The padding moves each value across the places where messages are cut short."""
    texts = {
        f"{how}-{n}-{padding}": f"{'x ' * padding}\n{value}\n{'y ' * (60 - padding)}"
        for how in ("repr", "arguments", "message", "score", "error")
        for n, value in enumerate(VALUES)
        for padding in (2, 54, 58)
    }
    project.rows([{"id": name, "input": name} for name in texts])
    project.test(FAILING)
    project.ini("eval_redact =\n" + "".join(f"  {pattern}\n" for pattern in PATTERNS))

    def respond(request):
        text = texts[request.prompt]
        return completion(text, tool_calls=[tool_call("send", body=text)])

    server.respond = respond
    parts = [*VALUES.values(), "05-1120", "33334444", "example.test", "7 8899", "Jos\\", "ñez"]
    for mode in ("record", "replay"):
        run = project.run(f"--eval-mode={mode}", *OUTPUTS, *options)
        assert run.counts == (0, 60, 15)
        everything = written(project, run)
        assert not [part for part in parts if part in everything]
    run = project.replay("--snapshot-update")
    assert not [part for part in parts if part in written(project, run)]


def test_a_password_a_webhook_and_an_unused_key_are_written_nowhere(project, server):
    project.test("""
        import os, httpx2

        @recorded
        def query(url): return 3

        def connect(api_key): raise ValueError("no")

        @pytest.mark.golden([{"input": "a"}])
        def test_database(): assert query(os.environ["DATABASE_URL"]) == 4

        @pytest.mark.golden([{"input": "a"}])
        def test_webhook():
            httpx2.post(f"{os.environ['SERVER']}/services/T01/B02/{os.environ['A']}", json={})

        @pytest.mark.golden([{"input": "a"}])
        def test_traceback(): connect(api_key=os.environ["B"])
    """)
    server.respond = lambda request: {}
    secrets = {"A": "Xq7Lm2Rt9Vb4Nc8Kd3Hs6Wp1", "B": "sk-live-51Hx9Qe2Zr7Tm4Yb8"}
    env = secrets | {"DATABASE_URL": "postgres://app:hunter2pass@db.example.test/shop"}
    for mode in ("record", "replay"):
        run = project.run(f"--eval-mode={mode}", *OUTPUTS, "--tb=long", env=env)
        assert run.counts == (1, 1, 1)
        everything = written(project, run)
        assert not [s for s in (*secrets.values(), "hunter2pass") if s[-10:] in everything]


@pytest.mark.parametrize("check", ['"@" not in reply', '"example.test" not in reply'])
def test_a_leak_test_that_is_added_later_does_not_pass_on_a_masked_reply(project, server, check):
    suite = """
        @pytest.mark.golden("rows.jsonl")
        def test_it(case, llm):
            reply = llm.chat(case.input).text
            assert CHECK
    """
    server.respond = lambda request: "Write to jane.doe@example.test."
    project.rows([row("a")])
    project.ini(f"eval_redact = {EMAIL}")
    project.test(suite.replace("CHECK", "reply"))
    project.record()
    assert project.replay().code == 0
    project.test(suite.replace("CHECK", check))
    assert project.replay().code == 1
    assert project.record().counts == project.replay().counts == (0, 1, 0)


def test_record_takes_a_newly_listed_value_out_of_the_files(project, agent):
    agent.edit("prompt.txt", "Be kind.", "Escalate to boss@example.test.")
    agent.edit("rows.jsonl", "Where is", "I am jane@example.test. Where is")
    project.record()
    agent.heard()
    project.ini(f"eval_judge = j\neval_redact = {EMAIL}")
    assert project.record().code == project.replay().code == 0
    assert agent.heard() == (0, 0, 0)
    assert not [name for name, text in project.files().items() if b"example.test" in text]
