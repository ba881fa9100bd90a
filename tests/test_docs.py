"""Every ```python block in the manual is a test module that records and then replays."""

import json
import re
from pathlib import Path

import pytest

from pytest_supportbot_evals.plugin.options import INI_LISTS, OPTIONS, flag
from tests.support.server import completion

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def obliging_model(request):
    """Gives the answers that the examples' rows expect."""
    asked = request.json
    if asked.get("logprobs"):
        options = request.prompt.rpartition("One of: ")[2].split(", ")
        word = "1" if "1" in options else options[0]
        reply = completion(word)
        token = {"top_logprobs": [{"token": word, "logprob": 0}]}
        reply["choices"][0]["logprobs"] = {"content": [token]}
        return reply
    if "response_format" in asked:
        verdict = "tie" if "<first>" in request.prompt else "pass"
        judged = {"reason": "It does.", "verdict": verdict, "claims": []}
        return json.dumps({"team": "billing", "message": "Hi.", "done": True, **judged})
    return "billing" if "charged" in request.prompt else "ok"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_examples_run(project, server, page):
    for number, (language, title, text) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
        if title or language == "python":
            project.write(title or f"test_{number}.py", text)
    server.respond = obliging_model
    project.env["OPENAI_BASE_URL"] = server.url
    assert project.record("--snapshot-update", env={"OPENAI_API_KEY": "none"}).code == 0
    run = project.replay()
    assert run.code == 0
    assert run.counts[0] > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_option_is_documented():
    text = (ROOT / "docs/options.md").read_text("utf-8")
    names = [*map(flag, OPTIONS), *(f"eval_{name}" for name in INI_LISTS)]
    assert [name for name in names if f"`{name}" not in text] == []
