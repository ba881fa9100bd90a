"""A user's project in a temporary folder, run by a real pytest process."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from textwrap import dedent

IMPORTS = "import pytest\nfrom pytest_supportbot_evals import *\n"
CHAT_TEST = """
@pytest.mark.golden("rows.jsonl"{marker})
def test_chat(case, llm):
    assert exact_match(llm.chat(case.input).text, case.expected)
"""


def row(name, said="yes", expected="yes", **columns):
    """A row to which the server's default reply is `said`."""
    return {"id": name, "input": f"{name} <<{said}>>", "expected": expected, **columns}


def rows(right=0, wrong=0, failing=0):
    return [
        *(row(f"right-{n}") for n in range(right)),
        *(row(f"wrong-{n}", "no") for n in range(wrong)),
        *(row(f"failing-{n}", "[[status=500]]") for n in range(failing)),
    ]


@dataclass
class Run:
    code: int
    out: str
    record: dict | None

    @property
    def cases(self):
        return {case["id"]: case for case in self.record["cases"]}

    @property
    def counts(self):
        """Passed, missed and errors."""
        assert self.record, self.out
        return tuple(self.record["totals"][key] for key in ("passed", "missed", "errors"))

    @property
    def suite(self):
        (only,) = self.record["suites"]
        return only

    @property
    def last_line(self):
        return self.out.strip().splitlines()[-1]


class Project:
    def __init__(self, path, server):
        self.path, self.server = path, server
        self.env = {"SERVER": server.origin}
        self.options = ["--eval-json=run.json"]
        self.ini()

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
        # Bytecode is trusted by the source's size and second, which a quick edit leaves the same.
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        return path

    def ini(self, text=""):
        defaults = "" if "eval_model" in text else "eval_model = m\n"
        defaults += "asyncio_default_fixture_loop_scope = function\n"
        self.write("pytest.ini", f"[pytest]\neval_base_url = {self.server.url}\n{defaults}{text}")

    def test(self, source, name="test_evals.py"):
        self.write(name, IMPORTS + dedent(source))

    def rows(self, listed, name="rows.jsonl"):
        self.write(name, "".join(json.dumps(each) + "\n" for each in listed))

    def chat_suite(self, listed, marker=""):
        self.rows(listed)
        self.test(CHAT_TEST.format(marker=f", {marker}" if marker else ""))

    def start(self, *args, env=None, stdout=subprocess.PIPE, **options):
        """Nothing of the developer's own environment, such as a real key, gets through."""
        kept = {k: v for k, v in os.environ.items() if k in ("PATH", "SYSTEMROOT", "TMPDIR")}
        return subprocess.Popen(
            [sys.executable, "-m", "pytest", *self.options, *args],
            cwd=self.path,
            env=kept | {"COLUMNS": "200", "PYTHONIOENCODING": "utf-8"} | self.env | (env or {}),
            stdout=stdout,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )

    def run(self, *args, env=None, **options):
        (self.path / "run.json").unlink(missing_ok=True)
        return self.finish(self.start(*args, env=env, **options))

    def finish(self, process):
        try:
            out, _ = process.communicate(timeout=180)
        finally:
            process.kill()
        print(out)  # shown when a test fails
        record = self.path / "run.json"
        content = json.loads(record.read_bytes()) if record.exists() else None
        return Run(process.returncode, out, content)

    def live(self, *args, **options):
        return self.run("--eval-mode=live", *args, **options)

    def record(self, *args, **options):
        return self.run("--eval-mode=record", *args, **options)

    def replay(self, *args, **options):
        """Run in the default mode, and check that the server heard nothing."""
        before = len(self.server.requests)
        run = self.run(*args, **options)
        assert len(self.server.requests) == before
        return run

    def files(self, folder="cassettes"):
        found = (path for path in sorted((self.path / folder).rglob("*")) if path.is_file())
        found = (path for path in found if path.name != ".gitattributes")
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in found}
