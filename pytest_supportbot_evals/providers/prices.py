"""What a call cost, where the provider did not say."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..core.errors import EvalError
from .fields import Json, section
from .reply import Reply, Tokens

if TYPE_CHECKING:
    from genai_prices.types import Provider, Usage

PRICE = r"\$?(\d+(?:\.\d*)?|\.\d+)"
NEXT_PRICE = rf"(?:\s*[,/]\s*|\s+){PRICE}"
PRICE_LINE = re.compile(
    rf"(\S+?)(?:\s*=\s*|:?\s+){PRICE}{NEXT_PRICE}(?:{NEXT_PRICE})?(?:{NEXT_PRICE})?"
)
# What comes before the name in openai/gpt-4o and us.anthropic.claude-haiku-4-5.
ROUTE = re.compile(r"^(.*/)?(openai:|([a-z]+\.)+)?")


class OwnPrice(NamedTuple):
    """In USD per million tokens."""

    input: float
    output: float
    cache_read: float | None
    cache_write: float | None


class OwnPrices:
    """The user's `eval_prices`: lines of `MODEL = INPUT, OUTPUT[, CACHE_READ[, CACHE_WRITE]]`."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.prices: dict[str, OwnPrice] = {}
        for line in lines:
            if not (match := PRICE_LINE.fullmatch(line.strip())):
                raise EvalError(
                    f"eval_prices: cannot read {line!r}. Write MODEL = INPUT, OUTPUT in USD per "
                    "million tokens, as in `my-model = 0.15, 0.60`. A third and a fourth price "
                    "are for cache reads and cache writes."
                )
            model, *given = match.groups()
            read, write = (float(price) if price else None for price in given[2:])
            self.prices[model] = OwnPrice(float(given[0]), float(given[1]), read, write)

    def cost(self, model: str, tokens: Tokens) -> float | None:
        price = self.prices.get(model) or next(
            (price for name, price in self.prices.items() if fnmatchcase(model, name)), None
        )
        if price is None or tokens.input_tokens is None or tokens.output_tokens is None:
            return None
        read = min(tokens.cache_read_tokens or 0, tokens.input_tokens)
        written = min(tokens.cache_write_tokens or 0, tokens.input_tokens - read)
        cost = (tokens.input_tokens - read - written) * price.input
        cost += tokens.output_tokens * price.output
        cached = (("read", read, price.cache_read), ("write", written, price.cache_write))
        for use, count, given in cached:
            if count:
                cost += count * (price.input * cache_share(model, use) if given is None else given)
        return cost / 1e6


@cache
def cache_share(model: str, use: str) -> float:
    """A cached token's list price over a plain one's. 1 for a model that the table lacks."""
    from genai_prices import Usage, calc_price

    usages = Usage(input_tokens=1, **{f"cache_{use}_tokens": 1}), Usage(input_tokens=1)
    for name in (model, ROUTE.sub("", model)):
        with suppress(LookupError, ValueError, ArithmeticError):
            cached, plain = (calc_price(usage, name).input_price for usage in usages)
            return float(cached / plain)
    return 1


def table_cost(model: str, provider_url: str, reply: Reply) -> float | None:
    """Today's list price. The provider is always named, so that a local model is never guessed."""
    from genai_prices import Usage, calc_price

    url = provider_url.replace(":443/", "/", 1)
    # A reply resolves an alias or a deployment's name, but lacks the region that Bedrock prices by.
    names = [model, reply.model] if ".amazonaws.com" in url else [reply.model, model]
    for name in filter(None, names):
        with suppress(LookupError, ValueError):
            listed = calc_price(Usage(), name, provider_api_url=url)
            usage = billed_usage(listed.provider, reply)
            price = listed.model.calc_price(usage, listed.provider, price_context=tier(reply.body))
            return float(price.total_price)
    return None


def billed_usage(provider: Provider, reply: Reply) -> Usage:
    """The library knows what each provider bills apart: audio, searches, long-lived caches."""
    from genai_prices import Usage

    for flavor in reply.usage_flavors:
        with suppress(ValueError):
            return provider.extract_usage(reply.body, api_flavor=flavor)[1]
    if reply.usage.input_tokens is None or reply.usage.output_tokens is None:
        raise ValueError("the reply has no token counts")
    return Usage(**vars(reply.usage))


def tier(body: Json) -> dict[str, str]:
    """The service that the reply says it got, which may not be the one that was asked for."""
    usage, on_google = section(body, "usage"), section(body, "usageMetadata")
    named = body.get("service_tier") or usage.get("service_tier") or on_google.get("serviceTier")
    named = named or str(on_google.get("trafficType")).partition("ON_DEMAND_")[2]
    context = {"service_tier": named, "speed": usage.get("speed")}
    return {key: str(value).lower() for key, value in context.items() if value}
