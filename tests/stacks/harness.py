"""A project with one sample application, and a server that plays every provider for it."""

import json
import re
import shutil
from pathlib import Path

from tests.support import providers
from tests.support.server import chat_stream, completion, events

APPS = Path(__file__).parent / "apps"
KEY = "sk-test-0123456789abcdefghij"
TOKEN = "ya29.test-0123456789abcdefghij"
KEY_NAMES = "OPENAI_API ANTHROPIC_API GOOGLE_API CO_API MISTRAL_API AWS_SECRET_ACCESS"
KEYS = {f"{name}_KEY": KEY for name in KEY_NAMES.split()} | {"AWS_ACCESS_KEY_ID": "AKIA0123456789"}
NO_TRAFFIC_OF_THEIR_OWN = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "true",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "true",
    "LITELLM_LOCAL_BLOG_POSTS": "true",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "true",
    "HF_HUB_OFFLINE": "1",
    "DO_NOT_TRACK": "1",
}
SUITE = """
import inspect
import {app} as app

@pytest.mark.golden("rows.jsonl")
def test_sync(case):
    grade(getattr(app, case["way"])(case.input))

@pytest.mark.golden("async.jsonl")
async def test_async(case):
    grade(await getattr(app, case["way"])(case.input))

def grade(answer):
    assert exact_match(answer, "Hi there")
    assert trajectory(tool_calls(), [{{"name": "lookup", "arguments": {{"order_id": 7}}}}])
"""


class Stack:
    def __init__(self, project, server):
        self.project, self.server = project, server
        server.respond = respond
        home = str(project.path / "home")
        project.env |= NO_TRAFFIC_OF_THEIR_OWN | {"HOME": home, "DSPY_CACHEDIR": home}
        # Whatever a package still sends elsewhere ends at our server, which is no proxy.
        project.env |= dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY"], server.origin)
        project.env["NO_PROXY"] = "127.0.0.1,localhost"
        project.options += ["-p", "no:randomly", "-p", "no:langsmith_plugin", "--disable-warnings"]
        project.ini("eval_prices =\n m = 3, 6\n gpt-4o-mini = 3, 6\n text-embedding-ada-002 = 3, 6")

    def copy(self, *apps):
        for app in ("common", *apps):
            shutil.copy(APPS / f"{app}.py", self.project.path)

    def use(self, app, rows_each=1):
        """A row for each way of the application. Returns their ids."""
        self.copy(app)
        ways = re.findall(r"^(async )?def (way_\w+)", (APPS / f"{app}.py").read_text(), re.M)
        rows, suite = {"rows.jsonl": [], "async.jsonl": []}, SUITE.format(app=app).split("\n\n")
        for is_async, way in ways:
            for number in range(rows_each):
                row = {"id": f"{way}-{number}", "input": f"Order of {way} {number}?", "way": way}
                rows["async.jsonl" if is_async else "rows.jsonl"].append(row)
        for name, listed in rows.items():
            self.project.rows(listed, name)
            suite = [part for part in suite if listed or name not in part]
        self.project.test("\n\n".join(suite))
        return [f"{way}-{number}" for _, way in ways for number in range(rows_each)]

    def service_account(self):
        """The environment for Google credentials whose token server is ours."""
        from cryptography.hazmat.primitives import serialization as form
        from cryptography.hazmat.primitives.asymmetric import rsa

        key = rsa.generate_private_key(65537, 2048)
        pem = key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())
        account = {"type": "service_account", "client_email": "bot@p.test", "project_id": "p"}
        account |= {"private_key": pem.decode(), "token_uri": f"{self.server.origin}/token"}
        path = self.project.write("home/account.json", json.dumps(account))
        return {"GOOGLE_APPLICATION_CREDENTIALS": str(path)}

    def heard(self, ending):
        return [request for request in self.server.requests if request.path.endswith(ending)]


def respond(request):
    path = request.path.partition("?")[0]
    if path == "/token":
        return {"access_token": TOKEN, "expires_in": 3600, "token_type": "Bearer"}
    if path == "/api/show":
        return {"template": "tools", "model_info": {"llama.context_length": 2048}}
    if path.endswith(("/ingest", "/info", "/multipart", "/batch", ".json")):
        return {}
    if b"It has shipped." in request.body:
        return last_word(path, request.json.get("stream"))
    return providers.any_provider(request)


def last_word(path, streamed):
    """The usual reply without its tool call, so that an agent stops."""
    if path.endswith("/chat/completions"):
        return chat_stream(providers.TEXT) if streamed else completion("Hi there")
    if path == "/api/chat":
        message = {"role": "assistant", "content": "Hi there"}
        return providers.json_lines({"model": "m", "message": message, **providers.OLLAMA_END})
    answer = next(answer for end, answer in providers.CHATS.items() if path.endswith(end))
    if not streamed:
        return without_tool_call(answer(False))
    sent = [json.loads(event.partition(b"data: ")[2]) for event in answer(True).body]
    return events(*(without_tool_call(each) for each in sent if each.get("index") != 1), done=False)


def without_tool_call(value):
    if isinstance(value, list):
        kept = [v for v in value if "lookup" not in str(v) or "Hi" in str(v)]
        return list(map(without_tool_call, kept))
    if isinstance(value, dict):
        return {name: without_tool_call(item) for name, item in value.items()}
    return {"tool_use": "end_turn", "TOOL_CALL": "COMPLETE"}.get(value, value)
