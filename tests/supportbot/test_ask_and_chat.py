import re
from itertools import count

import pytest
from typer.testing import CliRunner

from supportbot.cli import app
from supportbot.commands.ask import SAMPLES
from supportbot.commands.ask_views import marked
from tests.support.server import Response, completion, failure, tool_call


@pytest.fixture
def supportbot(server):
    """The command, with the test's server in Ollama's place."""

    def run(*arguments, typed=None):
        env = {"OLLAMA_HOST": server.origin, "COLUMNS": "200", "OPENROUTER_API_KEY": None}
        return CliRunner().invoke(app, arguments, input=typed, env=env, catch_exceptions=False)

    return run


def helpdesk(reply):
    def respond(request):
        if "response_format" in request.json:
            return '{"category": "billing", "severity": 3}'
        if request.json["messages"][-1]["role"] == "tool":
            return reply()
        return completion(None, tool_calls=[tool_call("lookup_order", order_id="4471")])

    return respond


def test_ask_shows_the_labels_the_calls_the_reply_and_nested_spans(supportbot, server):
    server.respond = helpdesk(lambda: "It arrived.")
    shown = supportbot("ask", "Hi", "--trace", "--model", "m", "--base-url", server.url).stdout
    for part in ("LIVE: m", "billing", "lookup_order(order_id=4471)", "It arrived."):
        assert part in shown
    assert re.search(r"\n└── handle message .* 30 in, 15 out  \$0.003000", shown)
    assert re.search(r"\n    └── invoke_agent helpdesk .* 20 in, 10 out", shown)
    assert "\n        ├── execute_tool lookup_order" in shown


def test_twice_samples_and_names_what_differs(supportbot, server):
    numbers = count(1)
    server.respond = helpdesk(lambda: f"Reply {next(numbers)}")
    shown = supportbot("ask", "Hi", "--twice").stdout
    assert re.findall(r"(\w+) \(differs\) +Reply 1 +Reply 2", shown) == ["reply"]
    assert shown.count("differs") == 1
    assert server.requests[-1].json["temperature"] > 0


def test_only_the_words_that_differ_are_marked():
    text = marked("we refunded you today", "we thanked you today")
    assert [text.plain[span.start : span.end] for span in text.spans] == ["refunded"]


def test_a_models_text_is_neither_markup_nor_a_terminal_command(supportbot, server):
    server.respond = helpdesk(lambda: "[/bold] :smile: \x1b[2J \ud800")
    assert r"[/bold] :smile: \x1b[2J \ud800" in supportbot("ask", "Hi").stdout


@pytest.mark.parametrize("message", SAMPLES.values())
@pytest.mark.parametrize("options", [["--trace"], ["--twice"]])
def test_with_no_model_every_sample_replays(supportbot, server, message, options):
    server.respond = lambda request: failure(404, "model not found")
    result = supportbot("ask", message.upper(), *options)
    assert result.exit_code == 0
    assert "DEMO MODE (cached)" in result.stdout
    assert "severity" in result.stdout
    assert len(server.requests) == 1


def test_with_no_server_another_message_lists_the_samples(supportbot, server):
    server.respond = lambda request: Response(status=None)
    shown = supportbot("ask", "Something else").stdout
    assert all(message in shown for message in SAMPLES.values())


@pytest.mark.parametrize("command", [["ask", SAMPLES["refund"]], ["chat"]])
def test_a_model_that_was_asked_for_is_never_replaced(supportbot, server, command):
    server.respond = lambda request: failure(404, "model not found")
    result = supportbot(*command, "--model", "ollama:gone", typed="Hello\n")
    assert result.exit_code == 1
    assert "gone" in result.stderr
    assert not re.search("DEMO MODE|SIMULATOR", result.stdout)


def test_with_no_model_chat_uses_the_simulator_and_says_so(supportbot, server):
    server.respond = lambda request: Response(status=None)
    shown = supportbot("chat", typed="I want a return\n\n45\nno\nquit\n20 days\n").stdout
    assert "SIMULATOR" in shown
    assert re.findall(r"\[(\w+)\]", shown) == ["ask_days", "ask_membership", "ineligible"]


def test_chat_goes_on_after_an_unreadable_reply(supportbot, server):
    replies = iter(["Hm", '{"decision": "eligible", "text": "Yes."}'])
    server.respond = lambda request: next(replies)
    options = ["--variant", "weak", "--model", "ollama:m"]
    shown = supportbot("chat", *options, typed="One\nTwo\n").stdout
    assert "No answer (reply broke its schema)" in shown
    assert "[eligible]: Yes." in shown
