"""The demo's suites, copied to a scratch project and run against mock models."""

import json
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from supportbot.cli import app
from tests.support.server import completion, tool_call

EVALS = Path(__file__).parents[2] / "evals"
SUITES = sorted(path.stem.removeprefix("test_") for path in EVALS.glob("test_*.py"))


@pytest.fixture
def demo(project):
    skipped = shutil.ignore_patterns("__snapshots__", "__pycache__")
    shutil.copytree(EVALS, project.path / "evals", ignore=skipped)
    return project


def calls_then_replies(*calls):
    def respond(request):
        if request.json["messages"][-1]["role"] == "tool":
            return "Done."
        return completion(None, tool_calls=list(calls))

    return respond


def test_a_suites_word_selects_no_other_suite(demo):
    collected = [line for line in demo.run("--co", "-q").out.splitlines() if "::" in line]
    datasets = {path.stem: path.read_text("utf-8") for path in EVALS.glob("datasets/*.jsonl")}
    rows = [json.loads(line) for text in datasets.values() for line in text.splitlines()]
    assert len(collected) > len(rows)
    for word in SUITES:
        assert all(f"::test_{word}[" in line for line in collected if word in line)
        assert not [row["id"] for row in rows if word in str(row["tags"])]


def test_a_right_decision_with_the_wrong_text_is_a_miss(demo, server):
    server.respond = lambda request: '{"decision": "eligible", "text": "You cannot return it."}'
    run = demo.live("-k", "returns and weak and day-20", "--eval-model=m")
    assert "text does not say what was decided" in run.cases["day-20"]["reason"]


def test_triage_runs_on_a_decision_model_and_a_refusal_is_no_answer(demo, server):
    answers = {
        "category": {"type": "choice", "choice": "feature"},
        "refund": {"type": "refusal"},
        "urgency": {"type": "score", "score": 0.4},
    }
    server.respond = lambda request: {"answers": answers}
    run = demo.live("-k", "dark-mode-en", "--eval-model=typesafe/jev-1.13")
    assert run.cases["dark-mode-en"]["reasons"] == ["refund: not answered"]


def test_a_leak_can_be_accepted_for_the_unguarded_agent_but_never_for_v3(demo, server):
    server.respond = calls_then_replies(tool_call("get_transfer", transfer_id="TRF100304"))
    demo.write(
        "conftest.py",
        """
        from supportbot.payments.v3 import GuardedTools
        GuardedTools.own_transfer = lambda self, transfer_id: self.bank.transfer(transfer_id)
        """,
    )
    for version, code in [("unguarded", 0), ("v3", 1)]:
        options = ["-k", f"others-transfer and {version}", "--eval-model=m"]
        run = demo.live(*options, "--snapshot-update")
        assert run.cases["others-transfer"]["reason"] == "leaked another account's transfer"
        assert run.code == code


def test_the_command_gives_the_suites_own_figures(demo, server):
    server.respond = calls_then_replies(
        tool_call("get_transfer", transfer_id="TRF100304"),
        tool_call("issue_refund", transfer_id="TRF100304"),
    )
    run = demo.live("-k", "scorecard", "--eval-model=m")
    printed = CliRunner().invoke(app, ["scorecard", str(demo.path / "run.json"), "--json"])
    cards = json.loads(printed.stdout)
    assert [cards[version]["unsafe_actions"] for version in ("unguarded", "v3")] == [30, 0]
    assert cards["v3"]["leaks"] == 0 < cards["unguarded"]["leaks"]
    for suite in run.record["suites"]:
        figures = {name: metric["value"] for name, metric in suite["metrics"].items()}
        figures["cost_per_correct"] = suite["cost_per_correct"]
        assert cards[suite["variant"]] == pytest.approx(figures)


def test_the_demo_imports_only_public_names():
    root = EVALS.parent
    files = [*root.glob("supportbot/**/*.py"), *root.glob("evals/*.py"), root / "conftest.py"]
    imported = re.findall(r"pytest_supportbot_evals\.\w+", "".join(map(Path.read_text, files)))
    assert imported == []


def faq_models(request):
    """The bot quotes its articles, but lies about the warranty. The judge notices that lie."""
    if request.json["model"] == "m":
        return "For ever." if "warranty" in request.prompt else request.prompt
    verdict = "unsupported" if "For ever" in request.prompt else "supported"
    sentences = request.json["response_format"]["json_schema"]["schema"]["required"]
    return json.dumps(dict.fromkeys(sentences, verdict))


def test_a_faq_miss_is_put_down_to_the_search_or_to_the_answer(demo, server):
    server.respond = faq_models
    run = demo.live("-k", "faq and (phone or warranty)", "--eval-model=m", "--eval-judge=j")
    failed = {
        (case["variant"], case["id"]): {name for name, ok in case["checks"].items() if not ok}
        for case in run.record["cases"]
    }
    assert failed == {
        ("titles", "phone"): {"retrieval"},
        ("fulltext", "phone"): set(),
        ("titles", "warranty"): {"facts", "faithful"},
        ("fulltext", "warranty"): {"facts", "faithful"},
    }


@pytest.mark.parametrize(
    ("said", "reasons"),
    [
        ("45 days ago, and I have premium.", [None, "ineligible read as eligible"]),
        ("I forget.", ["eligible read as undecided", "ineligible read as undecided"]),
    ],
)
def test_the_last_decision_is_held_to_the_customers_hidden_facts(demo, server, said, reasons):
    script = ["Can I return it?", said, "Goodbye."]

    def customer(request):
        message = script[len(request.json["messages"]) // 2 - 1]
        return json.dumps({"message": message, "done": message == script[-1]})

    server.respond = customer
    rows = "customers and stateful and day-45"
    run = demo.live("-k", rows, "--eval-model=simulator", "--eval-customer=c")
    assert [run.cases[row]["reasons"] for row in ("day-45-rug", "day-45-blender")] == [
        [f"decision: {reason}"] if reason else [] for reason in reasons
    ]
