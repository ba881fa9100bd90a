import genai_prices
import pytest

from pytest_supportbot_evals import EvalError
from pytest_supportbot_evals.providers.formats import recognise
from pytest_supportbot_evals.providers.prices import OwnPrices, table_cost
from pytest_supportbot_evals.providers.reply import Tokens
from tests.support import providers

OPENAI = "https://api.openai.com/v1"
GOOGLE = "https://generativelanguage.googleapis.com/v1"
VERTEX = "https://us-east5-aiplatform.googleapis.com/v1/projects/p"
BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com:443"
CLAUDE = "claude-sonnet-4-5-20250929"
ON_BEDROCK = f"global.anthropic.{CLAUDE}-v1:0"
CHAT = providers.chat(False)
GEMINI = providers.gemini(False)
ANTHROPIC = providers.anthropic(False)


def priced(url, model, body):
    wire_format, _ = recognise(url, {"model": model, "anthropic_version": "1", "messages": []})
    reply = wire_format.read(body)
    return table_cost(model, url, reply), reply.usage


def with_usage(body, key="usage", **more):
    return body | {key: body[key] | more}


@pytest.mark.parametrize(
    ("url", "provider", "flavor", "model", "body"),
    [
        (
            "https://api.x.ai/v1/chat/completions",
            "x-ai",
            "chat",
            "grok-4",
            with_usage(CHAT, total_tokens=919, completion_tokens_details={"reasoning_tokens": 900}),
        ),
        (
            f"{GOOGLE}/models/m:generateContent",
            "google",
            "default",
            "gemini-2.5-flash",
            with_usage(GEMINI, "usageMetadata", toolUsePromptTokenCount=900),
        ),
        (
            f"{OPENAI}/chat/completions",
            "openai",
            "chat",
            "gpt-4o-audio-preview",
            with_usage(CHAT, prompt_tokens_details={"audio_tokens": 10}),
        ),
        (
            "https://api.anthropic.com/v1/messages",
            "anthropic",
            "default",
            CLAUDE,
            with_usage(ANTHROPIC, server_tool_use={"web_search_requests": 2}),
        ),
        (f"{VERTEX}/models/m:rawPredict", "google", "anthropic", CLAUDE, ANTHROPIC),
        (
            f"{BEDROCK}/model/m/invoke",
            "aws",
            "anthropic",
            ON_BEDROCK,
            ANTHROPIC | {"model": CLAUDE},
        ),
        (
            f"{BEDROCK}/model/m/converse",
            "aws",
            "default",
            ON_BEDROCK,
            with_usage(providers.converse(False), cacheReadInputTokens=900),
        ),
        (
            "https://api.cohere.com/v2/chat",
            "cohere",
            "default",
            "command-r",
            providers.cohere(False),
        ),
        ("https://api.mistral.ai/v1/chat/completions", "mistral", "default", "mistral-tiny", CHAT),
    ],
)
def test_cost_and_tokens_are_the_librarys(url, provider, flavor, model, body):
    unnamed = {key: value for key, value in body.items() if not key.startswith("model")}
    usage = genai_prices.extract_usage(unnamed, provider_id=provider, api_flavor=flavor).usage
    cost, tokens = priced(url, model, body)
    assert (
        cost == float(genai_prices.calc_price(usage, model, provider_id=provider).total_price) > 0
    )
    assert (tokens.input_tokens, tokens.output_tokens) == (usage.input_tokens, usage.output_tokens)


@pytest.mark.parametrize(
    ("url", "model", "body"),
    [
        (f"{GOOGLE}/interactions", "gemini-2.5-flash", providers.interactions(False)),
        (
            f"{GOOGLE}/models/m:embedContent",
            "gemini-embedding-001",
            providers.EMBEDDINGS[":embedContent"],
        ),
        ("https://api.cohere.com/v1/chat", "command-r", providers.cohere_v1(False)),
        (
            "https://api.together.xyz/v1/completions",
            "Qwen/Qwen1.5-72B",
            providers.completions(False),
        ),
    ],
)
def test_a_format_that_the_library_cannot_read_is_priced_by_its_tokens(url, model, body):
    cost, tokens = priced(url, model, body)
    usage = genai_prices.Usage(input_tokens=12, output_tokens=tokens.output_tokens)
    assert (
        cost == float(genai_prices.calc_price(usage, model, provider_api_url=url).total_price) > 0
    )


@pytest.mark.parametrize(("tier", "times"), [("priority", 2), ("flex", 0.5), ("default", 1)])
def test_the_service_tier_of_the_reply_sets_the_price(tier, times):
    url = f"{OPENAI}/chat/completions"
    standard, _ = priced(url, "gpt-5", CHAT)
    assert priced(url, "gpt-5", CHAT | {"service_tier": tier})[0] == pytest.approx(standard * times)


@pytest.mark.parametrize(
    ("url", "model", "body"),
    [
        ("https://models.example.test/v1", "gpt-4o-mini", CHAT),
        (OPENAI, "my-own", CHAT),
        (OPENAI, "gpt-4o-mini", CHAT | {"usage": None}),
    ],
)
def test_an_unknown_provider_model_or_usage_has_no_price(url, model, body):
    assert priced(f"{url}/chat/completions", model, body)[0] is None


@pytest.mark.parametrize(
    ("line", "cost"),
    [("m = 10, 20", 12), ("m = 10, 20, 1", 6.6), ("m = $10 / $20 / $1 / $15", 8.1)],
)
def test_own_prices_may_price_the_cache_apart(line, cost):
    tokens = Tokens(1_000_000, 100_000, cache_read_tokens=600_000, cache_write_tokens=300_000)
    assert OwnPrices([line]).cost("m", tokens) == pytest.approx(cost)


@pytest.mark.parametrize(
    ("model", "read", "write"),
    [
        ("gpt-4o-mini", 0.5, 1),
        ("openai:gpt-4o-mini", 0.5, 1),
        (CLAUDE, 0.1, 1.25),
        (f"anthropic/{CLAUDE}", 0.1, 1.25),
        (ON_BEDROCK, 0.1, 1.25),
    ],
)
def test_with_two_prices_the_cache_has_the_share_that_it_has_in_the_table(model, read, write):
    tokens = Tokens(1_000_000, 100_000, cache_read_tokens=600_000, cache_write_tokens=300_000)
    cost = 1 + 2 + 6 * read + 3 * write
    assert OwnPrices([f"{model} = 10, 20"]).cost(model, tokens) == pytest.approx(cost)


def test_a_price_that_cannot_be_read_says_what_to_write():
    with pytest.raises(EvalError, match="MODEL = INPUT, OUTPUT"):
        OwnPrices(["m = 3"])
