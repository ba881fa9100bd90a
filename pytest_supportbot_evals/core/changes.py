"""The part of the run record that says how a run differs from an earlier one."""

from __future__ import annotations

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

# In the order that a reviewer wants them. A row is listed under the first that fits.
ChangeKind = Literal[
    "broken", "errored", "fixed", "changed", "edited", "added", "removed", "skipped"
]


class Setup(TypedDict):
    model: str | None
    variant: str | None


class CheckComparison(TypedDict):
    """One named check, on the cases in which both sides made it or ended in an error."""

    cases: int
    passed: list[int]  # in A, and in B
    broken: list[str]
    fixed: list[str]
    p_value: float


class Comparison(TypedDict):
    """B against A. As in every rate, an error counts as not passed."""

    suite: str
    test: str
    a: Setup
    b: Setup
    rows: int  # that ran on both sides; every figure is of these alone
    broken: list[str]  # passed less often in B
    fixed: list[str]
    changed: list[str]  # the answer differs and the outcome does not
    added: list[str]
    removed: list[str]
    edited: list[str]  # still paired
    errored: list[str]  # paired, with an error on either side
    skipped: list[str]  # on either side, and so not paired
    unpaired_repeats: int  # left out, as more tries on one side would look like a change
    difference: float | None
    interval: list[float] | None
    p_value: float  # exact, two-sided
    detectable_change: float | None  # given only when the difference is not significant
    cost_ratio: float | None  # None if A was free or any price is unknown
    latency_ratio: float | None  # of the medians
    checks: dict[str, CheckComparison]  # those that both sides have


class Before(TypedDict):
    """A case as it was in A. It has `input` and `expected` if its row was edited or removed."""

    outcome: str
    reason: str | None
    output: Any
    input: NotRequired[Any]
    expected: NotRequired[Any]
    conversation: NotRequired[list[dict[str, Any]]]
    outputs: NotRequired[list[Any]]
    checks: NotRequired[dict[str, bool]]


class RowChange(TypedDict):
    id: str
    kind: ChangeKind
    repeat: int  # the one that shows the change best
    before: Before | None
    passes: NotRequired[list[int]]  # with repeats: the passes in A, the passes in B, and the tries


class PromptChange(TypedDict):
    part: str  # such as "System prompt" or "Tools"
    diff: list[str | list[str]]  # shared text, or [removed, added]
    rows: int
    suites: list[str]


class SuiteChanges(TypedDict):
    comparison: Comparison
    was: list[int]  # how many cases passed in A, and of how many
    rows: list[RowChange]


class Loosening(TypedDict):
    where: str
    change: str
    rows: list[str]


class Changes(TypedDict):
    source: Literal["run", "cache"]  # a run record, or each row's last result on this machine
    started: str
    commit: str | None
    prompts: list[PromptChange]  # most rows first
    suites: list[SuiteChanges]
    new_suites: list[str]
    loosened: list[Loosening]
