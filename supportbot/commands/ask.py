"""`supportbot ask`: the playground."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pytest_supportbot_evals import LLM, use_cassette

from ..helpdesk.agent import answer
from ..helpdesk.classifier import classify
from ..prompting import Model
from ..tracing import tracer
from .ask_views import side_by_side, span_tree
from .models import ASSUMED_PRICES, LOCAL_MODEL, BaseUrlOption, ModelOption, model_at_hand
from .terminal import badge, say

SAMPLES = {
    "refund": "Please refund order 4471.",
    "too-late": "I want my money back for order 9999.",
    "angry": "Where is order 6034?! This is a disgrace.",
}
SAMPLING_TEMPERATURE = 1.0


def ask(
    message: Annotated[str, typer.Argument(help="What the customer writes.")] = "",
    twice: Annotated[bool, typer.Option("--twice", help="Compare two sampled runs.")] = False,
    trace: Annotated[bool, typer.Option("--trace", help="Draw the span tree.")] = False,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    demo: Annotated[bool, typer.Option("--demo", help="Replay a recorded sample.")] = False,
    record: Annotated[bool, typer.Option("--record", help="Record the samples.")] = False,
) -> None:
    """Classify a message and let the order agent answer it."""
    if (demo or record) and model:
        raise typer.BadParameter(f"the samples are {LOCAL_MODEL}'s.", param_hint="--model")
    if record:
        return record_samples()
    if not message.strip():
        return list_samples("Give a message in quotes.")
    model = None if demo else model_at_hand(model, base_url)
    cassette = None
    if not model:
        sample = next((name for name, text in SAMPLES.items() if same_words(text, message)), None)
        if not sample:
            badge("DEMO MODE (cached)")
            return list_samples("That message has no recording.")
        message, cassette = SAMPLES[sample], cassette_of(sample, twice)
    badge(f"LIVE: {model}" if model else f"DEMO MODE (cached): {LOCAL_MODEL}")
    with use_cassette(cassette, base_url=base_url, prices=ASSUMED_PRICES) as session:
        runs = play(LLM(model or LOCAL_MODEL), message, twice)
    Console().print(side_by_side(runs))
    if twice and runs[0] == runs[1]:
        say("The two runs came out the same.")
    if trace:
        Console().print(span_tree(session.spans(), assumed_price=model in (None, LOCAL_MODEL)))
    return None


def play(llm: Model, message: str, twice: bool) -> list[dict[str, str]]:
    runs = []
    for temperature in [SAMPLING_TEMPERATURE] * 2 if twice else [0.0]:
        with tracer.start_as_current_span("handle message"):
            labels = classify(llm, message, temperature=temperature)
            run = answer(llm, message, temperature)
        runs.append(
            {
                "category": labels["category"],
                "severity": str(labels["severity"]),
                "tool calls": "\n".join(map(str, run.steps)) or "none",
                "reply": run.reply or f"none ({run.stop_reason})",
            }
        )
    return runs


def same_words(sample: str, typed: str) -> bool:
    return [*filter(str.isalnum, sample.casefold())] == [*filter(str.isalnum, typed.casefold())]


def list_samples(why: str) -> None:
    say(f"{why} These are answered with no model:")
    for text in SAMPLES.values():
        say(f"  supportbot ask '{text}'")


def cassette_of(sample: str, twice: bool) -> Path:
    """A wheel carries the recordings inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    packaged = package / "samples"
    folder = packaged if packaged.is_dir() else package.parent / "cassettes" / "playground"
    return folder / f"{sample}{'-twice' if twice else ''}.json"


def record_samples() -> None:
    for sample, message in SAMPLES.items():
        for twice in (False, True):
            with use_cassette(cassette_of(sample, twice), mode="record"):
                play(LLM(LOCAL_MODEL), message, twice)
        say(f"Recorded: {message}")
