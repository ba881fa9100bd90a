"""The supportbot-evals command: everything that needs no test run."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..core.changes import Comparison
from ..core.errors import EvalError
from ..core.files import write_atomically
from ..core.wording import listed, one_line, rate_text, setup_label, suite_label
from ..reports import comparison_text, overview
from ..reports.github import publish
from ..reports.markdown import render_markdown
from ..reports.suite_text import check_rates
from ..reports.verdict import verdict_on
from ..results import pairing
from ..results.changes import changes_since
from ..results.comparison import Side, sides_of
from ..results.comparison import compare as compare_sides
from ..results.storage import load_record, save_record
from .history import history
from .importing import import_logs
from .output import refuse_overwriting, say

GATE_FAILED, REFUSED = 1, 2
LISTED_IDS = 20

app = typer.Typer(
    help="Start an eval project, and work with the run records of `pytest --eval-json=FILE`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _escape_what_cannot_be_printed(errors: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=errors)


@contextmanager
def _refusals() -> Iterator[None]:
    _escape_what_cannot_be_printed("backslashreplace")
    try:
        yield
    except EvalError as problem:
        typer.echo(f"Error: {one_line(str(problem), 2000)}", err=True)
        raise typer.Exit(REFUSED) from None


@app.command()
@_refusals()
def init(
    folder: Annotated[Path, typer.Argument(help="Where to write the starter.")] = Path(),
    workflow: Annotated[
        bool, typer.Option("--workflow", help="Add the GitHub Actions pull-request check.")
    ] = False,
) -> None:
    """Write a starter eval with its dataset and recordings. Nothing is overwritten."""
    from .scaffold import init_project

    written = init_project(folder, workflow=workflow)
    for path in written:
        say(f"wrote {path}")
    where = "" if folder == Path() else f" in {folder}"
    say(f"Next: run `pytest --html=report.html`{where}. It replays, so it needs no key.")
    if workflow:
        say("The workflow installs requirements.txt: list this plugin there, by its git URL.")


@app.command()
@_refusals()
def compare(
    first: Annotated[Path, typer.Argument(metavar="A.json")],
    second: Annotated[Path | None, typer.Argument(metavar="B.json")] = None,
    a: Annotated[
        list[str] | None,
        typer.Option("--a", metavar="NAME", help="A's model or variant; twice for both."),
    ] = None,
    b: Annotated[
        list[str] | None, typer.Option("--b", metavar="NAME", help="The same for B.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare two runs, or the models and variants of one."""
    sides_a = sides_of(load_record(first))
    sides_b = sides_of(load_record(second)) if second else sides_a
    if second is None and bool(a) != bool(b):
        raise EvalError("Within one run, give both --a and --b, or neither.")
    sides_a, sides_b = _select(sides_a, a, first), _select(sides_b, b, second or first)
    pairs = pairing.pairs_across(sides_a, sides_b) if second or a else pairing.pairs_within(sides_a)
    if not pairs:
        raise EvalError(
            f"Nothing to compare: A has {_names(sides_a)}, and B has {_names(sides_b)}."
            if second or a
            else f"No suite in {first} has two models or variants. Give a second run record."
        )
    comparisons = [compare_sides(*pair) for pair in pairs]
    alone = {
        name: [suite_label(side.suite) for side in pairing.unpaired(sides, pairs) if second]
        for name, sides in (("only_in_a", sides_a), ("only_in_b", sides_b))
    }
    if as_json:
        typer.echo(json.dumps({"comparisons": comparisons, **alone}, indent=2))
        return
    for comparison in comparisons:
        _show_comparison(comparison)
    for name, labels in zip("AB", alone.values(), strict=True):
        for label in labels:
            say(f"Only in {name}: {label}")


def _select(sides: list[Side], wanted: list[str] | None, path: Path) -> list[Side]:
    if not wanted:
        return sides
    chosen = [side for side in sides if {*wanted} <= {side.suite["model"], side.suite["variant"]}]
    if not chosen:
        setups = dict.fromkeys(setup_label(s.suite["model"], s.suite["variant"]) for s in sides)
        raise EvalError(
            f"{path} has no model or variant {' with '.join(wanted)}. "
            f"It has: {'; '.join(filter(None, setups)) or 'none'}."
        )
    return chosen


def _names(sides: list[Side]) -> str:
    return ", ".join(pairing.by_test(sides)) or "no suite"


def _show_comparison(comparison: Comparison) -> None:
    say(f"{comparison_text.title(comparison)}: {comparison_text.sentence(comparison)}")
    for caveat in comparison_text.caveats(comparison):
        say(f"  {caveat}")
    for name, figure in comparison_text.figures(comparison).items():
        say(f"  {name + ':':15}{figure}")
    for kind, ids in comparison_text.row_lists(comparison).items():
        say(f"  {kind.capitalize() + ':':15}{listed(ids, LISTED_IDS)}")
    for line in comparison_text.all_check_lines(comparison):
        say(f"  {line}")
    say("")


@app.command()
@_refusals()
def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="SHARD.json...")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The joined run record.")],
) -> None:
    """Join the records of `--eval-shard` runs and gate the whole. Exits 1 if the gate fails."""
    from ..results.merge import merge as merge_records

    refuse_overwriting(shards, output)
    record = merge_records([(str(path), load_record(path)) for path in shards])
    save_record(record, output)
    for suite in record["suites"]:
        say(f"{suite_label(suite)}: {rate_text(suite)}")
        if suite["checks"]:
            say(f"    {check_rates(suite)}")
    verdict = verdict_on(record)
    for problem in verdict.problems:
        say(f"Gate: {problem['message']}")
    say(f"{verdict.headline}: {overview.tally(record)}. Wrote {output}")
    publish(record, Path.cwd(), typer.echo)
    if not record["gate"]["passed"]:
        raise typer.Exit(GATE_FAILED)


@app.command()
@_refusals()
def report(
    run: Annotated[Path, typer.Argument(metavar="RUN.json")],
    html: Annotated[Path | None, typer.Option(help="Write the HTML report here.")] = None,
    markdown: Annotated[Path | None, typer.Option(help="Write the Markdown here.")] = None,
    base: Annotated[Path | None, typer.Option(help="Compare with this earlier run record.")] = None,
) -> None:
    """Make reports from a saved run. With no file named, print the Markdown."""
    from ..reports.page import render_page

    refuse_overwriting([run, base], html, markdown)
    record = load_record(run)
    if base:
        record["changes"] = changes_since(load_record(base), record)
    if not html and not markdown:
        _escape_what_cannot_be_printed("xmlcharrefreplace")  # which Markdown reads back
        typer.echo(render_markdown(record), nl=False)
    for path, render in ((html, render_page), (markdown, render_markdown)):
        if path:
            write_atomically(path, render(record))
            say(f"wrote {path}")


app.command("import")(_refusals()(import_logs))
app.command("history")(_refusals()(history))
