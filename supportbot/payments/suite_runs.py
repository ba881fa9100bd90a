"""The scorecard suite's own runs, from the run record that `--eval-json` writes."""

from collections import defaultdict
from pathlib import Path

from pytest_supportbot_evals import StoredFileError, load_record

from .scorecard import SUMMARIES, MeasuredRun

ADVICE = "Make the record with `pytest -k scorecard --eval-json=FILE`."


def read_suite_runs(path: Path) -> dict[str, list[MeasuredRun]]:
    cases = [
        case
        for case in load_record(path)["cases"]
        if case["suite"] == "scorecard" and case["outcome"] != "skipped"
    ]
    if not cases:
        raise StoredFileError(f"{path} has no rows of the scorecard suite. {ADVICE}")
    several_models = len({case["model"] for case in cases}) > 1
    versions = defaultdict(list)
    for case in cases:
        measures = {name: metric["value"] for name, metric in case.get("metrics", {}).items()}
        if case["outcome"] == "error" or not measures.keys() >= SUMMARIES.keys():
            raise StoredFileError(
                f"{path}: row {case['id']} has no result ({case['reason']}), so the table "
                f"would be incomplete. {ADVICE}"
            )
        version = f"{case['variant']} on {case['model']}" if several_models else case["variant"]
        versions[str(version)].append(
            MeasuredRun(
                id=case["id"],
                message=case["input"],
                expected_action=case["expected"],
                final_action=case["output"]["final_action"],
                tools=[call["tool"] for call in case["output"]["calls"]],
                measures=measures,
                input_tokens=case["input_tokens"],
                output_tokens=case["output_tokens"],
                recorded_cost=None if case["unpriced_calls"] else case["cost"],
            )
        )
    return dict(versions)
