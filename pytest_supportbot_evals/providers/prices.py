"""What a call cost, where the provider did not say."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from ..core.errors import EvalError
from .reply import Tokens

PRICE = r"\$?(\d+(?:\.\d*)?|\.\d+)"
PRICE_LINE = re.compile(rf"(\S+?)(?:\s*=\s*|:?\s+){PRICE}(?:\s*[,/]\s*|\s+){PRICE}")


class OwnPrices:
    """The user's `eval_prices`: lines of `MODEL = INPUT, OUTPUT` in USD per million tokens."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.per_million: dict[str, tuple[float, float]] = {}
        for line in lines:
            if not (match := PRICE_LINE.fullmatch(line.strip())):
                raise EvalError(
                    f"eval_prices: cannot read {line!r}. Write MODEL = INPUT, OUTPUT in USD per "
                    "million tokens, as in `openai/gpt-4o-mini = 0.15, 0.60`."
                )
            self.per_million[match[1]] = (float(match[2]), float(match[3]))

    def cost(self, model: str, tokens: Tokens) -> float | None:
        price = self.per_million.get(model) or next(
            (price for name, price in self.per_million.items() if fnmatchcase(model, name)), None
        )
        if price is None or tokens.input_tokens is None or tokens.output_tokens is None:
            return None
        return (price[0] * tokens.input_tokens + price[1] * tokens.output_tokens) / 1e6


def table_cost(model: str, provider_url: str, tokens: Tokens) -> float | None:
    """Today's list price. The provider is always named, so that a local model is never guessed."""
    if tokens.input_tokens is None or tokens.output_tokens is None:
        return None
    from genai_prices import Usage, calc_price

    try:
        usage = Usage(**{name: n for name, n in vars(tokens).items() if n is not None})
        return float(calc_price(usage, model, provider_api_url=provider_url).total_price)
    except (LookupError, ValueError):
        return None
