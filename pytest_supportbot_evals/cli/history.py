"""`supportbot-evals history`."""

from __future__ import annotations

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..core.files import write_atomically
from ..reports.history.page import history_page
from ..reports.history.text import history_json, history_lines
from ..results.history.baselines import history_of_baselines
from ..results.history.runs import history_of_runs
from .output import refuse_overwriting, say


def history(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN.json...]", help="With none, git's baselines are read."),
    ] = None,
    last: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the last N commits or runs.")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write a page of charts here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show pass rates over time, where each failing row broke, and the rows that keep flipping."""
    refuse_overwriting(runs or (), html)
    with nullcontext(history_of_runs(runs, last)) if runs else history_of_baselines(last) as found:
        if as_json:
            typer.echo(json.dumps(history_json(found), indent=2))
            for note in found.notes:
                say(f"Note: {note}", err=True)
        else:
            for line in history_lines(found):
                say(line)
        if html:
            write_atomically(html, history_page(found))
            say(f"wrote {html}", err=as_json)
