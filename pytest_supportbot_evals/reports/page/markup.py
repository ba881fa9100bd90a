"""Writing HTML. Every string is escaped unless it is `Html`, so no data can turn into markup."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

ASSETS = Path(__file__).with_name("assets")
HEAD = (
    '<meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta name="generator" content="pytest-supportbot-evals">'
    '<link rel="icon" href="data:,">'
)


class Html(str):
    """Markup that is written as it is."""


def tag(selector: str, *children: Any, **attributes: object) -> Html:
    """As in `tag("a.line", "text", href="#", aria_label="Next")`.

    Children may be nested in lists or generators. Falsy children, and attributes that are None or
    False, are left out.
    """
    name, *classes = selector.split(".")
    named = {"class": " ".join(classes) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in named.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def joined(children: Iterable[Any]) -> Html:
    return Html("".join(_written(child) for child in children if child))


def document(title: str, *body: Any, styles: Iterable[str] = ("base",), css: str = "") -> str:
    """A whole page that fetches nothing. `styles` names the sheets in assets/."""
    sheets = Html("".join(asset(f"{name}.css") for name in styles) + css)
    head = tag("head", Html(HEAD), tag("title", title), tag("style", sheets))
    return f'<!DOCTYPE html>\n<html lang="en">{head}\n<body>{joined(body)}</body></html>\n'


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _written(child: Any) -> str:
    if isinstance(child, Html):
        return child
    return escape(child, quote=False) if isinstance(child, str) else joined(child)
