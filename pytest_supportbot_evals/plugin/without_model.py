"""Suites in which the application called no model, so that a replay may be testing nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core.wording import listed
from ..recording.model_calls import is_applications_model_call
from ..results.cases import cases_by_test

if TYPE_CHECKING:
    from ..core.record import CaseResult, Problem
    from .inbox import Inbox
    from .plan import PlannedSuite


def suites_without_model(inbox: Inbox) -> Iterator[tuple[PlannedSuite, list[CaseResult]]]:
    """Each with its graded rows."""
    if inbox.settings.mode == "live" or inbox.settings.dry_run:
        return
    for test, cases in cases_by_test(inbox.cases).items():
        suite = inbox.plan["suites"][test]
        if not (suite["live"] or any(has_span(case, "model") for case in cases)):
            yield suite, [case for case in cases if case["outcome"] in ("pass", "miss")]


def has_span(case: CaseResult, *kinds: str) -> bool:
    return any(span["kind"] in kinds for span in case["spans"])


def recordings_of_the_bot(inbox: Inbox) -> Iterator[Problem]:
    for suite, cases in suites_without_model(inbox):
        services = sorted({each for case in cases for each in case.get("services", ())})
        if services and not holds_model_call(inbox, suite):
            message = (
                f"{suite['spec']['name']} has recorded {listed(services, 3)} and no model call. If "
                "your bot is served there, a replay passes whatever the bot now does: add "
                "live=True to the golden marker. If it really is a tool, add this line to the ini "
                f"file: eval_frozen = {' '.join(services)}"
            )
            yield {"kind": "vacuous", "test": suite["spec"]["test"], "message": message}


def holds_model_call(inbox: Inbox, suite: PlannedSuite) -> bool:
    """The rows that call a model may be ones that this run left out."""
    ids, paths = set(suite["ids"]), (inbox.settings.cassettes / suite["folder"]).rglob("*.json")
    cassettes = filter(None, (inbox.folder.readable(str(path)) for path in paths))
    current = (each for each in cassettes if str(each.about.get("id")) in ids)
    return any(is_applications_model_call(entry) for each in current for entry in each.calls)


def grades_a_judge(case: CaseResult) -> bool:
    return any("agreement" in score for score in case["scores"])


def nothing_to_record(inbox: Inbox) -> Iterator[str]:
    for suite, cases in suites_without_model(inbox) if inbox.settings.mode != "replay" else ():
        if cases and not any(
            has_span(case, "http", "function") or grades_a_judge(case) for case in cases
        ):
            yield (
                f"{suite['spec']['name']}: the application made no call to record. If it should "
                "have, an application cache has probably answered. Switch that off in tests."
            )
