"""`supportbot-evals import`: the command, and what it tells the user."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import EvalError
from ..core.wording import counted
from ..datasets.importing.collect import Collector
from ..datasets.importing.destination import Destination, Row
from ..datasets.importing.dialects.plain import Paths
from ..datasets.importing.personal import Anonymiser, Kind
from ..datasets.importing.spool import Spool
from ..datasets.rows import MAX_ROWS, listed
from .output import refuse_overwriting, say
from .pytest_config import configured_lines

LONG_READ = 10 * 2**20  # bytes, past which progress is shown
MANY = 10_000  # steps or rows, likewise


def import_logs(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="JSON or JSON Lines.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The dataset to add to: .jsonl, .csv or .xlsx.")
    ],
    input_path: Annotated[
        str | None,
        typer.Option("--input", metavar="PATH", help="The user's words, as in messages[-1].text."),
    ] = None,
    output_path: Annotated[
        str | None, typer.Option("--output", metavar="PATH", help="The answer, as in reply.text.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take a stable sample of N inputs.")
    ] = None,
    keep_personal: Annotated[
        bool, typer.Option("--keep-personal", help="Keep e-mail, phone and card details.")
    ] = False,
) -> None:
    """Turn logs and traces into draft rows of a dataset. Rows already there are not changed."""
    refuse_overwriting(files, out)
    paths = Paths(input_path, output_path)
    for line in _imported(files, out, paths, limit=limit, keep_personal=keep_personal):
        say(line)


def _imported(
    files: Sequence[Path], out: Path, paths: Paths, *, limit: int | None, keep_personal: bool
) -> Iterator[str]:
    """Writes the new rows, and gives the lines to print."""
    destination = Destination(out)
    folders = dict.fromkeys([out.resolve().parent, Path.cwd()])
    patterns = [line for folder in folders for line in configured_lines("eval_redact", folder)]
    anonymiser = Anonymiser(list(dict.fromkeys(patterns)), built_in=not keep_personal)
    try:
        with closing(Spool()) as spool:
            collector = Collector(spool, paths, anonymiser)
            size = sum(path.stat().st_size for path in files if path.is_file())
            collector.read(files, _progress("Reading", size, LONG_READ))
            collector.join_traces(_progress("Joining traces", spool.steps, MANY))
            collector.refuse_if_empty()
            new = _NewRows(spool, limit, destination, anonymiser)
            rows = iter(new)
            if first := next(rows, None):
                destination.append(chain([first], rows))
            yield from _what_was_read(collector, spool.row_count(), limit)
    except sqlite3.OperationalError as problem:
        raise EvalError(
            f"The temporary folder cannot hold the log ({problem}). Free some space, or set TMPDIR."
        ) from None
    yield from new.summary()


class _NewRows:
    def __init__(
        self, spool: Spool, limit: int | None, destination: Destination, anonymiser: Anonymiser
    ) -> None:
        self.sample, self.destination, self.anonymiser = spool.rows(limit), destination, anonymiser
        self.advance = _progress("Writing", min(spool.row_count(), limit or MAX_ROWS), MANY)
        self.written = self.present = self.too_long = self.unanswered = 0
        self.replaced: Counter[Kind] = Counter()
        self.columns: dict[str, None] = {}

    def __iter__(self) -> Iterator[Row]:
        known = self.destination.read()
        for row_id, raw in self.sample:
            self.advance(1)
            if row_id in known:
                self.present += 1
                continue
            cells, replaced = self.anonymiser.cleaned(raw)
            row = {"id": row_id, "tags": ["draft"], **cells}
            if not self.destination.holds(row):
                self.too_long += 1
                continue
            self.written += 1
            self.unanswered += row["output"] is None
            self.replaced += replaced
            self.columns |= dict.fromkeys(cells)
            yield row

    def summary(self) -> Iterator[str]:
        out = self.destination.path
        if self.present:
            yield f"Left {counted(self.present, 'row')} unchanged: already in {out}."
        if self.too_long:
            yield f"Skipped {self.too_long:,}: too long for an xlsx cell. Write .jsonl or .csv."
        if not self.written:
            yield f"No new rows for {out}."
            return
        unanswered = f" ({self.unanswered:,} with no answer in the log)" if self.unanswered else ""
        yield f"Added {counted(self.written, 'draft row')} to {out}{unanswered}."
        if missing := [name for name in self.columns if name not in self.destination.columns]:
            yield f"Left out {listed(missing)}: {out} has no such column."
        replaced = ", ".join(counted(count, *kind) for kind, count in self.replaced.items())
        sought = "e-mail addresses, phone numbers or card numbers"
        if replaced:
            yield f"Replaced {replaced}."
        elif self.anonymiser.built_in:
            yield f"Found no {sought} to replace."
        if not self.anonymiser.built_in:
            yield f"Did not look for {sought}."
        yield "Names and street addresses are not detected. Read the rows before you commit them."
        yield "Next: fill in `expected` and remove the tag `draft`. pytest skips a row until then."


def _what_was_read(collector: Collector, distinct: int, limit: int | None) -> Iterator[str]:
    for number, path in enumerate(collector.files):
        dialects = ", ".join(collector.dialects[number]) or "no known format"
        yield f"Read {path} ({dialects}): {counted(collector.found[number], 'input')}."
    yield from collector.skips()
    if repeats := collector.found.total() - distinct:
        yield f"Merged {counted(repeats, 'repeated input')}."
    if limit and limit < distinct:
        yield f"Took a sample of {limit:,} from {distinct:,} different inputs."


def _progress(label: str, total: int, long: int) -> Callable[[int], None]:
    """A line for each tenth of the work, which reads as well in a CI log as in a terminal."""
    done = 0

    def advance(amount: int) -> None:
        nonlocal done
        before, done = done, done + amount
        if total > long and (tenths := done * 10 // total) > before * 10 // total:
            say(f"{label}: {min(tenths, 10) * 10}%", err=True)

    return advance
