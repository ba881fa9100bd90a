"""LangSmith runs: exported, nested in `child_runs`, or as the SDK posts and then patches them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...messages import first, objects, structured
from ...paths import fields_of
from ..steps import TOOL, Step, kind_of, moment, text_of

RUN_ID_LENGTH = 36


def steps(_: dict[str, Any], run: dict[str, Any], parent: Step | None = None) -> Iterator[Step]:
    if not parent and run.keys().isdisjoint(("runtype", "dottedorder", "parentrunid")):
        return
    run_id = text_of(first(run, "id", "runid"))
    parent_id = parent.id if parent else text_of(run.get("parentrunid"))
    root_id = str(run.get("dottedorder") or "").partition(".")[0][-RUN_ID_LENGTH:]
    kind, inputs = kind_of(run.get("runtype")), structured(run.get("inputs"))
    if kind == TOOL and isinstance(inputs, dict) and inputs.keys() == {"input"}:
        inputs = inputs["input"]
    step = Step(
        trace=parent.trace
        if parent
        else text_of(run.get("traceid") or root_id or parent_id or run_id),
        id=run_id,
        parent=parent_id,
        kind=kind,
        name=text_of(run.get("name")),
        start=moment(run.get("starttime")),
        end=moment(run.get("endtime")),
        input=inputs,
        output=run.get("outputs"),
    )
    yield step
    for child in objects(run.get("childruns")):
        yield from steps(child, fields_of(child), step)
