"""`retrieved`: ranked documents against those known to be relevant, by trec_eval's rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Set
from math import fsum, log2
from typing import Any, TypedDict
from uuid import UUID

from ..core.errors import ScoreError
from ..core.wording import counted, number_text
from ..datasets.cells import is_absent, read_id
from .arguments import items_in
from .equality import is_number, simplified
from .excerpts import shown
from .numeric import given_number
from .panels import Line, Panel
from .reporting import Reporting
from .score import Score, metric

ID_SEPARATOR = re.compile(r"[,;，；、]")
MAX_SHOWN = 20


class Retrieval(TypedDict):
    k: int
    found: int
    relevant: int
    top: list[tuple[str, float]]  # ids in rank order, each with its grade
    missed: list[tuple[str, float, int | None]]  # each with its rank below k, if it has one


def retrieved(ids: Any, relevant: Any, *, k: int, min_recall: float = 1.0) -> Score:
    """Passes if the first `k` of `ids` hold at least the share `min_recall` of `relevant`.

    `relevant` is a list of ids, or {id: grade}, where a grade above 0 is relevant. An id that
    comes again takes up a rank and earns nothing.
    """
    k, min_recall = _limits(k, min_recall)
    grades, ranking = _grades(relevant), _ranking(ids)
    if not grades and ids is not None:
        return Score(True, output=ranking, vacuous="retrieved() was given no relevant documents")
    ranks = {doc: rank for rank, doc in reversed(list(enumerate(ranking, 1))) if doc in grades}
    hits = {rank: grades[doc] for doc, rank in ranks.items() if rank <= k}
    recall = len(hits) / (len(grades) or 1)
    if grades:
        ideal = dict(enumerate(sorted(grades.values(), reverse=True)[:k], 1))
        metric(f"recall@{k}", recall)
        metric(f"precision@{k}", len(hits) / k)
        metric(f"ndcg@{k}", _discounted_gain(hits) / _discounted_gain(ideal))
        metric("mrr", 1 / min(ranks.values()) if ranks else 0.0)
    if ids is None:
        return Score(False, "nothing retrieved", "retrieved() was given None.", expected=relevant)

    missed = sorted((d for d in grades if ranks.get(d) not in hits), key=lambda d: -grades[d])
    evidence: Retrieval = {
        "k": k,
        "found": len(hits),
        "relevant": len(grades),
        "top": [(doc, hits.get(n, 0)) for n, doc in enumerate(ranking[: min(k, MAX_SHOWN)], 1)],
        "missed": [(doc, grades[doc], ranks.get(doc)) for doc in missed[:MAX_SHOWN]],
    }
    passed = recall >= min_recall
    detail = f"{_tally(evidence)} Not among them: {shown(missed, 400)}."
    if k / len(grades) < min_recall:
        detail += f" No ranking can reach min_recall={min_recall:g}: lower it, or raise k."
    return Score(
        passed,
        None if passed else f"recall@{k} too low",
        None if passed else detail,
        output=ranking[:k],
        expected=relevant,
        also=[] if passed or hits else [f"nothing relevant in the top {k}"],
        evidence={"retrieval": evidence},
    )


def _discounted_gain(grade_at_rank: Mapping[int, float]) -> float:
    return fsum(grade / log2(rank + 1) for rank, grade in grade_at_rank.items())


def _limits(k: Any, min_recall: Any) -> tuple[int, float]:
    depth, share = (
        given_number(k, "retrieved: k"),
        given_number(min_recall, "retrieved: min_recall"),
    )
    if depth < 1 or not depth.is_integer():
        raise ScoreError(f"retrieved: k is {k}. It must be a whole number, 1 or more.")
    if not 0 <= share <= 1:
        raise ScoreError(f"retrieved: min_recall is {min_recall}. It must be from 0 to 1.")
    return int(depth), share


def _ranking(ids: Any) -> list[str]:
    if ids is None:
        return []
    if isinstance(ids, str | bytes | Set | Mapping) or not isinstance(ids, Iterable):
        raise ScoreError(f"retrieved() takes a list of ids, best first, not {shown(ids)}.")
    return [_id(each) for each in ids]


def _grades(relevant: Any) -> dict[str, float]:
    items = items_in(relevant, "The second argument of retrieved()")
    if len(items) == 1 and isinstance(items[0], Mapping):
        graded = {_id(doc): _grade(doc, grade) for doc, grade in items[0].items()}
        return {doc: grade for doc, grade in graded.items() if grade > 0}
    if isinstance(relevant, str) and not relevant.lstrip().startswith("["):
        items = [part for line in items for part in ID_SEPARATOR.split(str(line))]
    return {doc: 1 for each in items if not is_absent(each) and (doc := _id(each))}


def _grade(doc: Any, grade: Any) -> float:
    return grade if isinstance(grade, bool) else given_number(grade, f"retrieved: {doc}'s grade")


def _id(given: Any) -> str:
    value = simplified(given)
    if not (isinstance(value, str | UUID) or is_number(value)):
        raise ScoreError(
            f"retrieved() compares ids, and {shown(given)} is not text or a number. Pass each "
            "document's id, as in [document.id for document in documents]."
        )
    return read_id(value)


def _tally(evidence: Retrieval) -> str:
    relevant = counted(evidence["relevant"], "relevant document")
    return f"The top {evidence['k']} results hold {evidence['found']} of {relevant}."


def _panel(evidence: Retrieval) -> Panel:
    lines, seen = [], set()
    for rank, (doc, grade) in enumerate(evidence["top"], 1):
        relevance = "repeat" if doc in seen else number_text(grade)
        lines.append(Line([str(rank), doc, relevance], "good" if grade else None))
        seen.add(doc)
    lines += [
        Line([str(late or "not retrieved"), doc, number_text(grade)], "bad")
        for doc, grade, late in evidence["missed"]
    ]
    note = _tally(evidence)
    if MAX_SHOWN in (len(evidence["top"]), len(evidence["missed"])):
        note += f" At most {MAX_SHOWN} results and {MAX_SHOWN} missed documents are listed."
    return Panel("Retrieval", ["Rank", "Document", "Relevance"], lines, note)


REPORTING = Reporting("retrieval", _panel)
