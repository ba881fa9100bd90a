"""Lays the two sequences side by side, and names what differs."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from ...core.plain import as_text
from ...core.record import AlignedStep, StepStatus
from ..excerpts import shown
from ..panels import Line, Panel
from .calls import ToolUse
from .matching import Fits, Pairs, assignment

GRAVEST_FIRST = ("forbidden", "missing", "wrong", "extra")
MAX_NAME = 64
MAX_TABLE_LINES = 40


class AlignedPair(NamedTuple):
    expected: ToolUse | None
    actual: ToolUse | None
    status: StepStatus
    reason: str = ""
    note: str = ""

    def plain(self) -> AlignedStep:
        return {
            "expected": self.expected.plain() if self.expected else None,
            "actual": self.actual.plain() if self.actual else None,
            "status": self.status,
        }


class Sides(NamedTuple):
    """The calls, and sets of the actual ones by position."""

    wanted: list[ToolUse]
    made: list[ToolUse]
    fits: Fits
    namesakes: dict[str, set[int]]  # for each expected tool, whatever the arguments
    banned: set[int]
    must_match: set[int]  # the calls that are a fault if nothing expects them


def align(sides: Sides, pairs: Pairs) -> list[AlignedPair]:
    moved = _pair_leftovers(sides.fits, pairs, len(sides.made))
    namesakes = [sides.namesakes[call.name] for call in sides.wanted]
    wrong = _pair_leftovers(namesakes, pairs | moved, len(sides.made))
    partner = {position: expected for expected, position in (pairs | wrong).items()}
    early_or_late = {position: expected for expected, position in moved.items()}
    unpaired = deque(e for e in range(len(sides.wanted)) if e not in pairs and e not in wrong)
    lines: list[AlignedPair] = []

    def add_unpaired(before: int) -> None:
        while unpaired and unpaired[0] < before:
            call = sides.wanted[expected := unpaired.popleft()]
            reason = _out_of_order(call) if expected in moved else f"missing {call.name}"
            lines.append(AlignedPair(call, None, "missing", reason))

    for position, call in enumerate(sides.made):
        expected = partner.get(position)
        if expected is not None:
            add_unpaired(before=expected)
            line = _paired(sides.wanted[expected], call, suspect=expected in wrong)
        elif position in early_or_late:
            line = AlignedPair(
                None, call, "extra", _out_of_order(sides.wanted[early_or_late[position]])
            )
        elif position in sides.must_match:
            line = AlignedPair(
                None, call, "extra", f"extra {call.name[:MAX_NAME] or 'nameless call'}"
            )
        else:
            line = AlignedPair(None, call, "ignored")
        if position in sides.banned:
            line = line._replace(status="forbidden", reason=f"forbidden {call.name}")
        lines.append(line)
    add_unpaired(before=len(sides.wanted))
    return lines


def reasons(lines: list[AlignedPair]) -> list[str]:
    faults = (line for line in lines if line.reason)
    ordered = sorted(faults, key=lambda line: GRAVEST_FIRST.index(line.status))
    return list(dict.fromkeys(line.reason for line in ordered))


def table(lines: list[AlignedPair]) -> str:
    """Faults are marked with `>`. A long table starts just above the first."""
    first = next(number for number, line in enumerate(lines) if line.reason)
    start = max(0, first - 3) if len(lines) > MAX_TABLE_LINES else 0
    part = lines[start : start + MAX_TABLE_LINES]
    cells = [("  step", "expected", "actual", "")] + [
        (
            f"{'>' if line.reason else ' '} {number}",
            _written(line.expected),
            _written(line.actual),
            f"{line.reason}{line.note}" or ("" if line.status == "match" else line.status),
        )
        for number, line in enumerate(part, start=start + 1)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    text = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    if len(part) < len(lines):
        text.append(f"  (steps {start + 1} to {start + len(part)} of {len(lines)})")
    return "\n".join([f"The first difference is at step {first + 1}.", *text])


def panel(steps: list[AlignedStep]) -> Panel:
    def cell(call: dict[str, Any] | None) -> str:
        return " ".join(map(as_text, call.values())) if call else "–"

    lines = [
        Line(
            [str(number), cell(step["expected"]), cell(step["actual"]), step["status"]],
            None
            if step["status"] == "ignored"
            else "bad"
            if step["status"] in GRAVEST_FIRST
            else "good",
        )
        for number, step in enumerate(steps, start=1)
    ]
    note = "" if steps else "None expected, and none made."
    return Panel("Tool calls", ["Step", "Expected", "Actual", "Result"], lines, note)


def _pair_leftovers(fits: Fits, pairs: Pairs, calls: int) -> Pairs:
    wanted = [expected for expected in range(len(fits)) if expected not in pairs]
    return assignment(fits, wanted, sorted(set(range(calls)) - set(pairs.values())))


def _out_of_order(call: ToolUse) -> str:
    return f"{call.name} out of order"


def _paired(expected: ToolUse, actual: ToolUse, *, suspect: bool) -> AlignedPair:
    field = actual.wrong_argument(expected.arguments) if suspect else None
    if field is None:
        return AlignedPair(
            expected, actual, "match" if expected.name == actual.name else "equivalent"
        )
    note = f": expected {shown(field.expected, 80)}, got {shown(field.actual, 80)}"
    return AlignedPair(expected, actual, "wrong", f"wrong argument {field.name}", note)


def _written(call: ToolUse | None) -> str:
    if call is None:
        return "-"
    name = shown(call.name, MAX_NAME).strip('"')
    if not isinstance(call.arguments, dict):
        return name if call.arguments is None else f"{name}({shown(call.arguments, 40)})"
    text = ", ".join(f"{key}={shown(value)}" for key, value in call.arguments.items())
    return f"{name}({text if len(text) <= 40 else text[:37] + '...'})"
