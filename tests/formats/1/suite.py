"""One call of every kind that a cassette holds. The mock server of the tests answered them."""

from datetime import date

import httpx
import pytest
from opentelemetry import trace

from pytest_supportbot_evals import exact_match, noul, recorded

ROWS = [
    {"id": "right", "input": "<<yes>>", "expected": "yes"},
    {"id": "환불", "input": "<<no>>", "expected": "yes"},
]


@pytest.mark.golden(ROWS, baseline=True, models=["m"], judges=["down", "one", "two"])
def test_sample(case, llm, judge, server_url):
    with trace.get_tracer(__name__).start_as_current_span("invoke_agent sample"):
        reply = llm.chat(case.input)
    streamed = {"model": "m", "messages": [{"role": "user", "content": "hi"}], "stream": True}
    assert "[DONE]" in httpx.post(f"{server_url}/v1/chat/completions", json=streamed).text
    assert httpx.get(f"{server_url}/label.png").content == b"\x89PNG"
    assert recorded(date.fromordinal)(739983) == date(2027, 1, 2)
    assert llm.decide("hi", {"angry": noul("Angry?")})["angry"].noul == 1
    assert judge(reply.text, "Is one word.")
    assert exact_match(reply.text, case.expected)


@pytest.fixture
def server_url(pytestconfig):
    return pytestconfig.getini("eval_base_url").removesuffix("/v1")
