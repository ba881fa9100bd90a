"""`supportbot chat`: the returns dialogue."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from pytest_supportbot_evals import LLM, SchemaMismatch, use_cassette

from ..returns.policy import POLICY
from ..returns.simulator import Simulator, or_simulator
from ..returns.variants import BOTS
from .models import BaseUrlOption, ModelOption, model_at_hand
from .terminal import badge, say


def chat(
    variant: Annotated[str, typer.Option(help=" or ".join(BOTS))] = "stateful",
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
) -> None:
    """Talk about a return. With no model at hand, or --model simulator, a simulator answers."""
    if variant not in BOTS:
        raise typer.BadParameter(f"choose {' or '.join(BOTS)}.", param_hint="--variant")
    model = model_at_hand(model, base_url) or Simulator.model
    badge("SIMULATOR: fixed rules, not a model" if model == Simulator.model else f"LIVE: {model}")
    say(f"{POLICY}\nAsk about a return. To leave, type quit.")
    bot = BOTS[variant](or_simulator(LLM(model)))
    with use_cassette(None, base_url=base_url):
        for message in typed_messages():
            try:
                answer = bot.respond(message)
            except SchemaMismatch as problem:
                say(f"No answer ({problem.reason}). Try again.", "red")
            else:
                say(f"bot [{answer.decision}]: {answer.text}")


def typed_messages() -> Iterator[str]:
    while True:
        try:
            message = input("you: " if sys.stdin.isatty() else "").strip()
        except EOFError:
            return
        if message.lower() in ("quit", "exit"):
            return
        if message:
            yield message
