"""The summary at the end of a pytest run. It fits a screen, unless -v asks for the details."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING, Any

from ..core.word_diff import excerpt
from ..core.wording import counted, listed, one_line, rate_text, seconds_text, setup_label
from ..results.cases import fails_the_run
from . import changes_text, comparison_text, overview
from .rerun import rerun_command
from .suite_text import check_rates, short_cost, suite_details, suite_names
from .verdict import verdict_on

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..core.changes import Changes
    from ..core.record import RunRecord, SuiteResult

TOP_REASONS = 4
MOST_LINES = 6  # of each other list
COLOURS = {"passed": "green", "failed": "red", "caution": "yellow"}


def print_summary(terminal: Any, record: RunRecord, *, has_page: bool) -> None:
    verbose, verdict = terminal.verbosity > 0, verdict_on(record)

    def say(lines: Any, most: int | None = None, **markup: bool) -> None:
        lines = list(lines)
        if most and not verbose and len(lines) > most + 1:
            lines[most:] = _more(len(lines) - most)
        for line in lines:
            terminal.write_line(one_line(line, 2000), **markup)

    terminal.write_sep("=", f"evals: {overview.mode_label(record)}", bold=True)
    say(_scoreboard(record["suites"], verbose))
    say(_comparisons(record) if verbose else _top_reasons(record))
    if changes := record.get("changes"):
        say(["", *_changes(changes)], 2 * MOST_LINES)
    say([""])
    say(record["notes"], yellow=True)
    loosened = (
        f"Loosened: {x['where']}: {changes_text.loosening_text(x)}" for x in verdict.loosened
    )
    say(loosened, MOST_LINES, yellow=True)
    leading, rest = verdict.leading_problems(len(verdict.problems) if verbose else 2 * MOST_LINES)
    say([problem["message"] for problem in leading] + _more(len(rest)), red=True)
    costs = (f"{name}: {cost}." for name, cost in overview.costs(record["totals"]).items())
    say([" ".join([*costs, overview.spending(record)])])
    say(filter(None, [verdict.explanation, *_next_steps(record, verbose, has_page)]))
    say(
        [f"{verdict.headline}: {overview.tally(record)}"],
        bold=True,
        **{COLOURS[verdict.tone]: True},
    )


def _more(count: int) -> list[str]:
    return [f"... and {count:,} more, which -v shows."] if count else []


def _scoreboard(suites: list[SuiteResult], verbose: bool) -> Iterator[str]:
    names = suite_names(suites)
    table = [[names[suite["test"]], *_figures(suite)] for suite in suites]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for suite, cells in zip(suites, table, strict=True):
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True) if width)
        yield "  ".join(padded).rstrip()
        if verbose:
            yield from (f"    {line}" for line in suite_details(suite))
        elif suite["checks"]:
            yield f"    {check_rates(suite)}"


def _figures(suite: SuiteResult) -> list[str]:
    counts = {"error": suite["errors"], "flaky row": len(suite["flaky"])}
    flags = [counted(count, noun) for noun, count in counts.items() if count]
    flags += [f"{suite['skipped']:,} skipped"] if suite["skipped"] else []
    return [
        setup_label(suite["model"], suite["variant"]),
        rate_text(suite),
        short_cost(suite) if suite["calls"] else "",
        "" if suite["latency_p50"] is None else f"p50 {seconds_text(suite['latency_p50'])}",
        ", ".join(flags),
    ]


def _top_reasons(record: RunRecord) -> Iterator[str]:
    counts: Counter[tuple[str, str]] = Counter()
    for suite in record["suites"]:
        counts.update({(why, suite["name"]): n for why, n in suite["reasons"].items()})
        counts.update(
            {(f"error: {why}", suite["name"]): n for why, n in suite["error_reasons"].items()}
        )
    if counts:
        yield from ("", "Top reasons:")
    for (reason, name), count in counts.most_common(TOP_REASONS):
        yield f"{count:>6}  {one_line(reason, 120)} ({name})"


def _comparisons(record: RunRecord) -> list[str]:
    lines = comparison_text.comparison_lines(record)
    return ["", *lines] if lines else []


def _changes(changes: Changes) -> Iterator[str]:
    yield f"Compared with {changes_text.base_name(changes)}:"
    for prompt in changes["prompts"][:3]:
        pieces = (
            piece if isinstance(piece, str) else _marked(*piece)
            for piece in excerpt(prompt["diff"], 20)
        )
        edit = one_line(" ".join("".join(pieces).split()), 160)
        yield f"  {prompt['part']}, {changes_text.prompt_note(prompt)}: {edit}"
    notable = filter(changes_text.is_notable, changes["suites"])
    for suite in sorted(notable, key=lambda each: -len(each["comparison"]["broken"])):
        lists = (
            f" {kind.capitalize()}: {listed(ids, 3)}."
            for kind in ("broken", "fixed", "changed")
            if (ids := [row["id"] for row in suite["rows"] if row["kind"] == kind])
        )
        title, sentence = changes_text.suite_title(suite), changes_text.suite_sentence(suite)
        yield f"  {title}: {sentence}"
        if rows := "".join(lists):
            yield f"   {rows}"
        yield from (f"    {line}" for line in comparison_text.check_lines(suite["comparison"]))
    yield from (f"  {line}" for line in changes_text.other_suites(changes))


def _marked(removed: str, added: str) -> str:
    """As `git diff --word-diff` writes it."""
    old, new = (one_line(re.sub(r"\s+", " ", words), 50) for words in (removed, added))
    return f"[-{old}-]" * bool(old) + f"{{+{new}+}}" * bool(new)


def _next_steps(record: RunRecord, verbose: bool, has_page: bool) -> Iterator[str]:
    failing = next(filter(fails_the_run, record["cases"]), None)
    if failing and len(record["cases"]) > 1:
        yield f"To run the first failing row alone: {rerun_command(record, failing)}"
    options = ["-v for each suite's details"] * (not verbose)
    options += ["--html=report.html for each row's answer and trace"] * (not has_page)
    if options and record["totals"]["cases"]:
        yield f"Add {', or '.join(options)}."
