"""Names in `only` that match no call. They are mistyped, or else tools that must stay unused."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NotRequired, TypedDict

from ..excerpts import shown
from ..reporting import evidence_in

if TYPE_CHECKING:
    from ...core.record import CaseResult

MISTYPED = 0.9  # how alike two names are, from 0 to 1, when one is a slip for the other


class Listed(TypedDict):
    name: str
    matched: bool
    similar: NotRequired[str]  # a tool that `only` left out, with almost this name


def look_up(kept: list[str], tools: set[str], stand_ins: Mapping[str, list[str]]) -> list[Listed]:
    """`tools` are those that the row expected or called."""
    from difflib import get_close_matches

    left_out = {tool.lower(): tool for tool in sorted(tools.difference(kept))}
    found: list[Listed] = []
    for name in kept:
        matched = not tools.isdisjoint([name, *stand_ins.get(name, ())])
        found.append({"name": name, "matched": matched})
        if not matched and (close := get_close_matches(name.lower(), left_out, 1, MISTYPED)):
            found[-1]["similar"] = left_out[close[0]]
    return found


def why_nothing_is_left(listed: list[Listed], *, expected_others: bool) -> str:
    """Why a pass proves nothing, when `only` matched no call on either side.

    A row that expects no call at all does check that the listed tools stay unused, if they are
    spelt right. It cannot show that they are, so it counts neither way.
    """
    kept, hint = [each["name"] for each in listed], _hint(listed)
    why = f"only={shown(kept)} matches no call that was expected or made{hint}"
    return why if hint or expected_others else ""


def never_matched(cases: list[CaseResult]) -> Iterator[str]:
    by_name: defaultdict[str, list[Listed]] = defaultdict(list)
    for _, listed in evidence_in(cases, "only"):
        for each in listed:
            by_name[each["name"]].append(each)
    for name, uses in by_name.items():
        if not any(each["matched"] for each in uses):
            advice = _hint(uses) or ". If it is mistyped, that tool's calls were not compared."
            yield f"only= lists {shown(name)}, which no row expected or called{advice}"


def _hint(listed: Iterable[Listed]) -> str:
    return next((f"; did you mean {shown(e['similar'])}?" for e in listed if "similar" in e), "")
