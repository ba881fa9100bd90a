import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pytest_supportbot_evals.cli.app import app


@pytest.fixture
def run_import(tmp_path, monkeypatch):
    """Saves a log (bytes, text, or records as JSON Lines) and runs the command on it."""
    monkeypatch.chdir(tmp_path)

    def run_import(log, options="", *, out="rows.jsonl", name="log.json"):
        if isinstance(log, list):
            log = "".join(json.dumps(record) + "\n" for record in log)
        Path(name).write_bytes(log if isinstance(log, bytes) else log.encode())
        arguments = ["import", name, "-o", out, *options.split()]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run_import


@pytest.fixture
def imported(run_import):
    """The rows that a log gives, without their ids and tags."""

    def imported(log, options="", **names):
        Path("rows.jsonl").unlink(missing_ok=True)
        result = run_import(log, options, **names)
        assert result.exit_code == 0, result.output
        rows = [json.loads(line) for line in Path("rows.jsonl").read_bytes().splitlines()]
        assert all(row.pop("id") and row.pop("tags") == ["draft"] for row in rows)
        return rows

    return imported
