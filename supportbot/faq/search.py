"""Two keyword searches. One reads only the titles, which is the fault on show."""

import re
from collections import Counter
from collections.abc import Callable
from math import fsum, log

from .articles import ARTICLES, Article

TOP = 2
INDEXED: dict[str, Callable[[Article], str]] = {
    "titles": lambda article: article.title,
    "fulltext": lambda article: f"{article.title} {article.text}",
}
COMMON = re.compile(
    r"\b(?:an?|and|are|at|can|do|does|for|from|how|i|if|in|is|it|my|of|on|the|to|we|what|your?)\b"
)


def words(text: str) -> set[str]:
    found = re.findall(r"\w\w+", COMMON.sub("", text.lower()))
    return {re.sub(r"(?<=...)(?:ing|ed|s)$", "", word) for word in found}


def search(question: str, index: str) -> list[Article]:
    """The best articles that share a word with the question. Rare words count for more."""
    asked = words(question)
    shared = {article: asked & words(INDEXED[index](article)) for article in ARTICLES}
    holders = Counter(word for found in shared.values() for word in found)

    def weight(article: Article) -> float:
        return fsum(log(1 + len(ARTICLES) / holders[word]) for word in shared[article])

    return sorted(filter(weight, ARTICLES), key=weight, reverse=True)[:TOP]
