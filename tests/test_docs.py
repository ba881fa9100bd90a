"""The manual's examples run, its guides print what they show, and its links lead somewhere."""

import ast
import json
import re
from pathlib import Path

import pytest

from pytest_supportbot_evals.plugin.options import INI_LISTS, OPTIONS, flag
from tests.support.guides import BLOCK, follow, scripted_model, scripted_shop
from tests.support.server import Server, completion

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDES = ROOT / "docs/guides"
SEQUELS = {"first-eval.md": "pull-request.md", "agent.md": "nightly.md"}
REFERENCE = [p for p in PAGES if p.parent != GUIDES and "```python" in p.read_text("utf-8")]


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
        judged = {"reason": "It does.", "verdict": verdict, "1": "supported"}
        return json.dumps({"team": "billing", "message": "Hi.", "done": True, **judged})
    return "billing" if "charged" in request.prompt else "ok"


@pytest.mark.parametrize("page", REFERENCE, ids=lambda page: page.name)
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


@pytest.mark.parametrize(
    "name", sorted({page.name for page in GUIDES.glob("*.md")} - {*SEQUELS.values()})
)
def test_a_guide_prints_what_it_shows(name, tmp_path, server):
    with Server() as shop:
        server.respond, shop.respond = scripted_model, scripted_shop
        for page in filter(None, (name, SEQUELS.get(name))):
            steps = list(follow(GUIDES / page, tmp_path, server, shop))
            assert steps
            for step in steps:
                print(f"{page}\n$ {step.command}\n{step.printed}")  # to paste from, on a failure
                assert step.lines_not_printed() == []
                assert step.code == (1 if step.shows_failure else 0)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_option_is_documented():
    text = (ROOT / "docs/options.md").read_text("utf-8")
    names = [*map(flag, OPTIONS), *(f"eval_{name}" for name in INI_LISTS)]
    assert [name for name in names if f"`{name}" not in text] == []


def texts_in(module):
    """Each string in the source, with … for what an f-string fills in."""
    for node in ast.walk(ast.parse(module.read_text("utf-8"))):
        if isinstance(node, ast.JoinedStr):
            yield "".join(p.value if isinstance(p, ast.Constant) else "…" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_the_listed_error_messages_are_still_in_the_source():
    modules = (ROOT / "pytest_supportbot_evals").rglob("*.py")
    source = "\n".join(text for module in modules for text in texts_in(module))
    cells = re.findall(r"^\| (`.+?) \|", prose(ROOT / "docs/errors.md"), re.MULTILINE)
    quoted = re.findall("`(.+?)`", " ".join(cells))
    assert quoted
    assert [message for message in quoted if message not in source] == []
