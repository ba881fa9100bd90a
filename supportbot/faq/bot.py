"""One search and one model call."""

from ..prompting import Model
from .articles import Article
from .search import search

INSTRUCTIONS = """\
You answer a shop's customers in one short sentence, using only the articles given. \
If they do not hold the answer, reply only: Sorry, I don't know."""


def passages(articles: list[Article]) -> list[str]:
    return [f"{article.title}: {article.text}" for article in articles]


def answer(llm: Model, question: str, index: str) -> tuple[str, list[Article]]:
    articles = search(question, index)
    found = "\n".join(passages(articles)) or "(none found)"
    messages = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": f"Articles:\n{found}\n\nQuestion: {question}"},
    ]
    return llm.chat(messages, temperature=0, max_tokens=80).text, articles
