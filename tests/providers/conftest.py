import httpx
import pytest

from pytest_supportbot_evals import use_cassette
from pytest_supportbot_evals.recording.scope import current


@pytest.fixture
def exchange(server, tmp_path):
    """Records one request, replays it, and gives the recorder's call from each."""

    def run(path, body, *, then=lambda: None, **settings):
        calls = []
        for mode in ("record", "replay"):
            with use_cassette(tmp_path / "row.json", mode=mode, **settings):
                content = httpx.post(server.origin + path, json=body).content
                (call,) = current().session.calls
                calls.append((call, content, then()))
        return calls

    return run
