import pytest

from pytest_supportbot_evals import LLM, use_cassette


@pytest.fixture
def ask(server):
    """One live call, under the given settings."""

    def call(messages="hello", model="m", settings=None, **params):
        with use_cassette(None, **{"base_url": server.url, **(settings or {})}):
            return LLM(model).chat(messages, **params)

    return call


@pytest.fixture
def hosted(server, monkeypatch):
    """Every provider's address is the loopback server, and each has its own key."""
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENROUTER_BASE_URL", f"{server.origin}/api/v1")
    monkeypatch.setenv("OLLAMA_HOST", server.address)
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-openai\n")
    monkeypatch.setenv("OPENROUTER_API_KEY", "key-for-openrouter")
    monkeypatch.delenv("EVAL_API_KEY", raising=False)
