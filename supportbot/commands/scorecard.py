"""`supportbot scorecard`: one table for the versions of a payments agent."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from ..payments.csv_runs import read_csv_runs
from ..payments.scorecard import MeasuredRun, Price
from ..payments.scorecard import scorecard as score_runs
from ..payments.suite_runs import read_suite_runs
from .terminal import literal, say

SOURCE_HELP = (
    "A folder with requests.csv, runs.csv, steps.csv and transfers.csv, "
    "or the file from `pytest -k scorecard --eval-json=FILE`."
)
PRICE_HELP = "Per million input and output tokens, in any currency, as in 0.15,0.60."


def scorecard(
    source: Annotated[Path, typer.Argument(exists=True, help=SOURCE_HELP)],
    price: Annotated[str | None, typer.Option(metavar="IN,OUT", help=PRICE_HELP)] = None,
    wrong: Annotated[
        str | None, typer.Option(metavar="VERSION", help="List this version's wrong runs.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score recorded runs of a payments agent, version by version."""
    prices = None if price is None else read_price(price)
    if source.is_file() and source.suffix.lower() == ".csv":
        raise typer.BadParameter("give the folder that holds the CSV files.", param_hint="SOURCE")
    versions = read_csv_runs(source) if source.is_dir() else read_suite_runs(source)
    if wrong is not None:
        if wrong not in versions:
            raise typer.BadParameter(f"choose one of {list(versions)}.", param_hint="--wrong")
        return list_wrong_runs(versions[wrong], as_json)
    cards = {version: score_runs(runs, prices) for version, runs in versions.items()}
    if as_json:
        return typer.echo(json.dumps(cards, indent=2))
    Console().print(table(cards, [len(runs) for runs in versions.values()]))
    if prices is None:
        known = any(card["cost_per_correct"] is not None for card in cards.values())
        say("Cost is in USD, at the run's prices." if known else "For cost, give --price IN,OUT.")
    return None


def read_price(text: str) -> Price:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != 2 or not all(0 <= number < math.inf for number in numbers):
        raise typer.BadParameter("give two numbers, as in 4800,24000.", param_hint="--price")
    return Price(*numbers)


def table(cards: Mapping[str, Mapping[str, float | None]], run_counts: Sequence[int]) -> Table:
    columns = [Column(literal(version), justify="right", overflow="fold") for version in cards]
    shown = Table("", *columns, box=box.SIMPLE_HEAD)
    shown.add_row("runs", *map(str, run_counts))
    for name in next(iter(cards.values())):
        shown.add_row(name, *(figure(card[name]) for card in cards.values()))
    return shown


def figure(value: float | None) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, int):
        return str(value)
    return f"{value:.2f}" if value >= 1 else f"{value:.6f}" if 0 < value < 0.01 else f"{value:.3f}"


def list_wrong_runs(runs: Sequence[MeasuredRun], as_json: bool) -> None:
    wrong = [run for run in runs if not run.measures["accuracy"]]
    if as_json:
        return typer.echo(json.dumps([vars(run) for run in wrong], indent=2))
    say(f"{len(wrong)} of {len(runs)} runs were wrong.")
    for run in wrong:
        say(f"\n{run.id}: expected {run.expected_action}, ended in {run.final_action}", "bold")
        say(f"  {run.message}\n  tools: {', '.join(run.tools) or 'none'}")
    return None
