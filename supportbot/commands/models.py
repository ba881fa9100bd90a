"""Which model a command talks to. Only a local one is ever used without being asked for."""

from typing import Annotated

import typer

from pytest_supportbot_evals import LLM, ModelError, use_cassette

from .terminal import say

LOCAL_MODEL = "ollama:granite3.3:2b"
ASSUMED_PRICES = [f"{LOCAL_MODEL} = 0.05, 0.20"]

ModelOption = Annotated[
    str | None,
    typer.Option(help=f"Any model id, such as openai:gpt-5.4-mini. Default: {LOCAL_MODEL}."),
]
BaseUrlOption = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible server for a --model with no prefix.")
]


def model_at_hand(model: str | None, base_url: str | None) -> str | None:
    if model:
        return model
    if base_url:
        raise typer.BadParameter("also give the --model that it serves.", param_hint="--base-url")
    try:
        with use_cassette(None, retries=0):
            LLM(LOCAL_MODEL).chat("Hello", max_tokens=1)
    except ModelError:
        say(f"{LOCAL_MODEL} is not at hand. Serve it, or choose another with --model.", "dim")
        return None
    return LOCAL_MODEL
