"""What calls sent and got back, in the run record."""

import json

from pytest_supportbot_evals.results.merge import merge
from tests.support.project import rows

POLICY = "\n\n".join(f"Rule {n}: never promise what the policy does not allow." for n in range(40))
CARD = "4111111111111111"


def test_a_prompt_is_stored_once_across_rows_templates_workers_and_shards(project):
    project.rows(rows(8))
    project.test(f"""
        POLICY = {POLICY!r}
        TOOLS = [{{"type": "function", "function": {{"name": "issue_refund"}}}}]

        @pytest.mark.golden("rows.jsonl")
        def test_chat(case, llm):
            user = {{"role": "user", "content": case.input}}
            llm.chat([{{"role": "system", "content": POLICY}}, user], tools=TOOLS)
            llm.chat(f"{{POLICY}}\\n\\nThe customer asks, in their own words: {{case.input}}")
    """)
    whole = project.record("-n2", "--html=report.html").record
    shards = [(str(n), project.replay(f"--eval-shard={n}/2").record) for n in (1, 2)]
    page = (project.path / "report.html").read_text(encoding="utf-8")
    for text in (json.dumps(whole), json.dumps(merge(shards)), page):
        assert (text.count("Rule 20: never"), text.count("issue_refund")) == (1, 1)
    assert merge(shards)["shared"] == whole["shared"]


def test_each_turn_of_a_long_conversation_is_stored_once(project):
    project.server.respond = lambda request: f"answer {len(request.json['messages']) // 2}."
    project.test("""
        @pytest.mark.golden([{"input": "hi"}])
        def test_chat(case, llm):
            messages = []
            for n in range(20):
                messages.append({"role": "user", "content": f"question {n}."})
                messages.append(llm.chat(messages).message)
    """)
    (case,) = (run := project.live().record)["cases"]
    stored = json.dumps([case["spans"], run["shared"]])
    assert {stored.count(f"{who} {n}.") for who in ("question", "answer") for n in range(20)} == {1}


def test_private_values_are_redacted_wherever_a_text_is_split_or_cut(project):
    project.ini(r"eval_redact = \d{16}")
    project.server.respond = lambda request: {"card": CARD} if "refund" in request.path else "ok"
    project.test("""
        import httpx, os

        @recorded
        def statement(card):
            return "x" * 99_992 + card

        @pytest.mark.golden([{"id": "a", "input": "hi"}])
        def test_chat(case, llm):
            card = "4111" + "1" * 12
            system = {"role": "system", "content": "x" * 1992 + card + os.environ["MY_API_KEY"]}
            llm.chat([system, {"role": "user", "content": "x" * 99_992 + card}])
            httpx.post(os.environ["SERVER"] + "/refund", json={"card": card, "order": 7})
            statement(card)
    """)
    run = project.live("--html=report.html", env={"MY_API_KEY": "sk-very-secret-0123"})
    assert run.cases["a"]["spans"][1]["traffic"] == {
        "arguments": {"card": "[redacted]", "order": 7},
        "result": {"status": 200, "body": {"card": "[redacted]"}},
    }
    written = [
        *project.files(".pytest_cache").values(),
        (project.path / "report.html").read_bytes(),
    ]
    for text in (json.dumps(run.record).encode(), *written):
        assert b"41111111" not in text
        assert b"very-secret" not in text
