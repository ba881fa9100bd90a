"""The report in stock Firefox, which Playwright cannot drive, over WebDriver BiDi."""

import json
import re
import subprocess

import pytest
from websockets.sync.client import connect

# Firefox's own requests and reports, all off.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
    "app.update.enabled": False,
    "browser.download.folderList": 2,  # the folder in browser.download.dir
}


class Firefox:
    def __init__(self, socket):
        self.socket, self.events = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "browsingContext.downloadEnd"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def receive(self):
        message = json.loads(self.socket.recv(timeout=120))
        if message["type"] == "event":
            self.events.append(message)
        return message

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := self.receive())["type"] == "event":
            pass
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def use(self, selector, member):
        script = f"document.querySelector({json.dumps(selector)}).{member}"
        options = {"target": {"context": self.tab}, "awaitPromise": True, "userActivation": True}
        done = self.send("script.evaluate", expression=script, **options)
        assert done["type"] == "success", done
        return done["result"].get("value")


@pytest.fixture
def firefox(program, tmp_path):
    preferences = PREFERENCES | {"browser.download.dir": str(tmp_path)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (tmp_path / "user.js").write_text("".join(lines), encoding="utf-8")
    options = ["--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port=0"]
    command = [program("firefox-esr", "firefox"), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stderr)
            with connect(f"{next(filter(None, addresses))[0]}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_the_page_its_marks_and_their_download_work_from_a_file(firefox, report, tmp_path):
    firefox.open(f"{report.as_uri()}#view=evals&suite=wording")
    firefox.use("a.line", "click()")
    assert "12345678901234567890" in firefox.use("dialog[open]", "innerText")
    firefox.open("about:blank")
    firefox.open(report.as_uri())
    for view, part, text in [("compare", ".sentence", "4 fixed"), ("trace", ".waterfall", "fair")]:
        firefox.use(f"nav [href*={view}]", "click()")
        assert text in firefox.use(part, "innerText")
    firefox.use("nav [href*=judge]", "click()")
    firefox.use(".marking .fail", "click()")

    firefox.send("browsingContext.reload", context=firefox.tab, wait="complete")
    firefox.use(".controls button", "click()")
    while not firefox.events:
        firefox.receive()
    assert [event["method"] for event in firefox.events] == ["browsingContext.downloadEnd"]
    saved = json.loads((tmp_path / "calibration.jsonl").read_text(encoding="utf-8"))
    assert saved["expected"] == "fail"
    assert saved["output"] in firefox.use(".marking", "innerText")
