"""Follows a guide as its reader would: writes each titled file, and types each `$` command."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.server import completion, tool_call

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
SHOP = "localhost:8001"  # where the guides say that the order service is
VARYING = re.compile(r"\d[\d.]* ?m?s\b|\(\d+:\d\d:\d\d\)|\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")


@dataclass
class Step:
    command: str
    shown: list[str]
    printed: str
    code: int

    def lines_not_printed(self):
        """The page may leave text out, as `...`, but the lines that it has must come in order."""
        printed = map(steady, self.printed.splitlines())

        def comes_next(line):
            pattern = ".*".join(map(re.escape, steady(line).split("...")))
            return any(re.fullmatch(pattern, each) for each in printed)

        return [line for line in self.shown if line not in ("", "...") and not comes_next(line)]

    @property
    def shows_failure(self):
        return any(re.match(r"\d+ failed", line) for line in self.shown)


def steady(line):
    """Without its times and dates, and the padding that goes with them."""
    return "".join(VARYING.sub("", line).split())


def follow(page, folder, models, shop):
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "COLUMNS": "100",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_ADDOPTS": "-p no:asyncio",
        "OPENAI_BASE_URL": models.url,
        "OPENAI_API_KEY": "none",
    }
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"}
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            (folder / title).write_text(text.replace(SHOP, shop.address), "utf-8")
        elif language == "console":
            for typed in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, *shown = typed.splitlines()
                done = subprocess.run(
                    command,
                    shell=True,
                    cwd=folder,
                    env=env,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    timeout=180,
                )
                yield Step(command, shown, done.stdout.replace(shop.address, SHOP), done.returncode)


def scripted_shop(request):
    if request.method == "POST":
        return {"refunded": True}
    return {"status": "lost" if request.path.endswith("4471") else "delivered"}


def scripted_model(request):
    """Makes the mistakes that the guides are about."""
    asked = request.json
    if "tools" in asked:
        return scripted_agent(asked["messages"], request.prompt)
    system = asked["messages"][0]["content"]
    if "claims" in system:
        answer = re.search(r"<answer>(.*)</answer>", request.prompt, re.DOTALL)[1]
        lines = answer.strip().splitlines()
        return json.dumps(["unsupported" if "free" in line else "supported" for line in lines])
    if system.startswith("Answer from"):
        extra = " Return postage is free." if "sale" in request.prompt.lower() else ""
        return system.splitlines()[1] + extra
    words = ["charged", "invoice"]
    words += ["money back"] * ("refund" in system.lower()) + ["address"] * ("any doubt" in system)
    return "billing" if any(word in request.prompt for word in words) else "shipping"


def scripted_agent(messages, question):
    order = re.search(r"\d+", question)[0]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    if not results:
        return completion(None, tool_calls=[tool_call("get_order", order_id=order)])
    if "unavailable" in results[-1]:
        return "I cannot reach our orders just now. Please try again later."
    if len(results) == 1 and "refund" in question.lower():
        return completion(None, tool_calls=[tool_call("refund", order_id=order)])
    return "I have refunded it." if len(results) > 1 else "It was delivered."
