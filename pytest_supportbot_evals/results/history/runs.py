"""History from run records, such as those of a nightly job."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import EvalError
from ..cases import rows_by_suite
from ..storage import load_record
from .timeline import History, Point, Result, Series


def history_of_runs(paths: Sequence[Path], last: int | None) -> History:
    points = sorted(map(_point, dict.fromkeys(paths)), key=lambda point: point.date)
    if not any(point.results for point in points[-(last or 0) :]):
        raise EvalError("These run records graded no row, so there is no pass rate to show.")
    shown = points[-last:] if last else points
    return History(shown, "run", is_cut=len(shown) < len(points))


def _point(path: Path) -> Point:
    record = load_record(path)
    if record["shard"]:
        raise EvalError(f"{path} is one shard of a run. Join them with `supportbot-evals merge`.")
    results = {}
    for suite, cases in zip(record["suites"], rows_by_suite(record), strict=True):
        # An error says nothing of the answer, so it neither breaks a row nor fixes one.
        graded = {case["id"] for case in cases if case["outcome"] in ("pass", "miss")}
        failing = {case["id"]: case["reason"] or "" for case in cases if case["outcome"] == "miss"}
        if suite["cases"]:
            series = Series(suite["test"], suite["name"], suite["model"], suite["variant"])
            results[series] = Result(suite["passed"], suite["cases"], graded, failing)
    started, commit = record["started"], record["commit"]
    label = f"{started[:16].replace('T', ' ')} {(commit or '')[:7]}".strip()
    return Point(label, commit, started, str(path), results)
