"""`trajectory`: the tool calls that an agent made, against those that it should have made."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import accumulate, chain, pairwise
from typing import Any, Literal

from ...core.errors import ScoreError
from ..reporting import Reporting
from ..score import Score
from .alignment import Sides, align, panel, reasons, table
from .calls import ToolUse, actual_calls, expected_steps, names
from .index import CallIndex
from .matching import closest_pairs, embedding
from .only import look_up, never_matched, why_nothing_is_left

MODES = ("exact", "subsequence", "unordered")
REPORTING = Reporting("alignment", panel, notes=never_matched)


def trajectory(
    actual: Any,
    expected: Any,
    *,
    mode: Literal["exact", "subsequence", "unordered"] = "exact",
    equivalent: Mapping[str, Iterable[str]] | None = None,
    forbidden: Iterable[Any] | None = None,
    only: Iterable[str] | None = None,
) -> Score:
    """A call is a name or {"name", "arguments"}, and a nested list is a group in any order.

    `actual` may also be OpenAI, Anthropic or Gemini messages. "exact" wants these calls in this
    order, "subsequence" allows others between them, and "unordered" wants them in any order with
    no others. A `forbidden` call is a miss even where `only` leaves its tool out.
    """
    if mode not in MODES:
        raise ScoreError(f"trajectory: mode is one of {', '.join(MODES)}, not {mode!r}.")
    if not isinstance(equivalent or {}, Mapping):
        raise ScoreError('trajectory: `equivalent` looks like {"lookup_order": ["search_orders"]}.')
    stand_ins = {name: names(others, "equivalent") for name, others in (equivalent or {}).items()}
    made, all_steps = actual_calls(actual), expected_steps(expected)
    index = CallIndex(made)
    bans = list(chain(*expected_steps(forbidden or [], "forbidden")))
    banned = set().union(*map(index.fits, bans))
    kept = None if only is None else names(only, "only")
    groups, counted = _filtered(all_steps, index, kept, stand_ins)
    wanted = list(chain(*groups))
    sizes = [len(wanted)] if mode == "unordered" else map(len, groups)
    steps = [range(*ends) for ends in pairwise(accumulate(filter(None, sizes), initial=0))]

    # Stand-ins are tried second, so that a row is tagged only if it needed one.
    fits = [index.fits(call) for call in wanted]
    pairs = embedding(fits, steps, len(made))
    if pairs is None and stand_ins:
        fits = [index.fits(call, stand_ins.get(call.name, ())) for call in wanted]
        pairs = embedding(fits, steps, len(made))
    pairs = pairs or closest_pairs(fits, steps, len(made))
    namesakes = {c.name: index.named([c.name, *stand_ins.get(c.name, ())]) for c in wanted}
    must_match = set() if mode == "subsequence" else counted
    lines = align(Sides(wanted, made, fits, namesakes, banned, must_match), pairs)
    faults = reasons(lines)
    tiers = {line.actual.name for line in lines if line.actual and line.status == "equivalent"}
    listed = look_up(kept, {c.name for c in chain(made, *all_steps)}, stand_ins) if kept else []
    vacuous = None
    if not wanted and mode == "subsequence" and not bans and not all_steps:
        vacuous = "trajectory() expected no call, and its mode allows any other"
    elif not wanted and kept:
        vacuous = why_nothing_is_left(listed, expected_others=any(all_steps))
    return Score(
        not faults,
        faults[0] if faults else None,
        table(lines) if faults else None,
        output=[call.plain() for call in made],
        expected=expected,
        also=faults[1:],
        tags=() if faults else [f"tier:{name.lower()}" for name in sorted(tiers)],
        evidence={"alignment": [line.plain() for line in lines]}
        | ({"only": listed} if kept else {}),
        vacuous=vacuous,
    )


def _filtered(
    steps: list[list[ToolUse]],
    index: CallIndex,
    kept: list[str] | None,
    stand_ins: dict[str, list[str]],
) -> tuple[list[list[ToolUse]], set[int]]:
    """The steps and the positions of the calls that `only` keeps, stand-ins included."""
    if kept is None:
        return steps, set(range(len(index.calls)))
    if not kept:
        raise ScoreError("trajectory: `only` is empty, so nothing would be checked.")
    steps = [[call for call in step if call.name in kept] for step in steps]
    return steps, index.named(chain(kept, *(stand_ins.get(name, ()) for name in kept)))
