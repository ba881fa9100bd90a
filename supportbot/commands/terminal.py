"""Printing. A model's or a customer's text is never markup, and never drives the terminal."""

import re
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import typer
from rich.console import Console
from rich.text import Text

from pytest_supportbot_evals import Blocked, EvalError, SchemaMismatch

P = ParamSpec("P")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def literal(text: str, style: str = "") -> Text:
    return Text(CONTROL.sub(lambda found: ascii(found[0])[1:-1], text), style)


def say(text: str, style: str = "", *, stderr: bool = False) -> None:
    Console(stderr=stderr, soft_wrap=True).print(literal(text, style))


def badge(text: str) -> None:
    say(f" {text} ", "bold reverse")


def with_plain_errors(command: Callable[P, None]) -> Callable[P, None]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except (EvalError, Blocked, SchemaMismatch) as problem:
            say(str(problem), "red", stderr=True)
            raise typer.Exit(1) from None

    return run
