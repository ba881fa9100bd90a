"""The verdict on a run and its causes, worded once for every output."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from ..core.wording import counted
from ..results.cases import newly_broken
from ..results.loosening import loosened_checks
from .changes_text import has_broken_rows, outcome_sentence

if TYPE_CHECKING:
    from ..core.changes import Loosening
    from ..core.record import Problem, RunRecord

# A run that was cut short comes first, as every other figure is then partial.
WORST_FIRST = ("stopped", "critical", "errors", "error_rate", "gone", "floor", "paired", "misses")


class Verdict(NamedTuple):
    tone: Literal["passed", "failed", "caution"]
    word: str
    qualifier: str
    explanation: str
    problems: list[Problem]
    loosened: list[Loosening]

    @property
    def headline(self) -> str:
        return f"Evals {self.word.upper()}{self.qualifier}"

    def leading_problems(self, most: int) -> tuple[list[Problem], list[Problem]]:
        """About `most` of them, and the rest. Many of one kind never hide another kind."""
        spare = most - len({problem["kind"] for problem in self.problems})
        leading: list[Problem] = []
        rest: list[Problem] = []
        for problem in self.problems:
            is_first = all(problem["kind"] != each["kind"] for each in leading)
            (leading if is_first or spare > 0 else rest).append(problem)
            spare -= not is_first
        return leading, rest


def verdict_on(record: RunRecord) -> Verdict:
    loosened, shard = loosened_checks(record), record["shard"]
    problems = sorted(record["gate"]["problems"], key=_rank)
    qualifier = f" in shard {shard['index']}/{shard['count']}" if shard else ""
    qualifier += ", with loosened checks" if loosened else ""
    changes = record.get("changes")
    sentences = filter(None, [changes and outcome_sentence(changes), _standing(record, loosened)])
    rest = qualifier, " ".join(sentences), problems, loosened
    if not record["gate"]["passed"]:
        return Verdict("failed", "Failed", *rest)
    if not record["totals"]["cases"]:
        return Verdict("caution", "Not run", *rest)
    # The gate may allow a row to break, but a reviewer must not take the run for a clean one.
    broke = changes and any(map(has_broken_rows, changes["suites"]))
    return Verdict("caution" if loosened or broke else "passed", "Passed", *rest)


def _rank(problem: Problem) -> int:
    return (*WORST_FIRST, problem["kind"]).index(problem["kind"])


def _standing(record: RunRecord, loosened: list[Loosening]) -> str:
    """Why a run passed, in spite of what it got wrong. A failed run has its problems instead."""
    totals = record["totals"]
    if not record["gate"]["passed"]:
        return ""
    if not totals["cases"]:
        return "No row was graded, so this run proves nothing."
    if record["shard"]:
        return "Floors and the paired test are left to supportbot-evals merge."
    if loosened:
        return "The checks are easier to pass than they were, so review what was loosened."
    if broken := sum(map(newly_broken, record["cases"])):
        return f"{counted(broken, 'case')} newly missed: too few to fail the paired test."
    failures = [case for case in record["cases"] if case["tolerated"]]
    if not failures:
        return "Every graded answer was right." if totals["skipped"] else "Every answer was right."
    if not totals["errors"] and all(case["baseline"] == "miss" for case in failures):
        return f"The baseline accepts this run's {counted(len(failures), 'miss', 'misses')}."
    misses, errors = counted(totals["missed"], "miss", "misses"), counted(totals["errors"], "error")
    allowed = " and ".join([misses] * bool(totals["missed"]) + [errors] * bool(totals["errors"]))
    return f"The suites are set to tolerate this run's {allowed}."
