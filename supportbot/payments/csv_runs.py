"""Recorded runs from a folder of requests.csv, runs.csv, steps.csv and transfers.csv.

A row that refers to something missing is refused: skipping it could hide a leak or a refund.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pytest_supportbot_evals import DatasetError, TableRow, read_table

from ..tools import OK, Step
from .runs import AgentRun, Request, measure
from .scorecard import MeasuredRun

COLUMNS = {
    "requests.csv": "request_id account_id message expected_action",
    "runs.csv": "run_id request_id version steps final_action stop_reason"
    " input_tokens output_tokens seconds",
    "steps.csv": "run_id tool arguments result",
    "transfers.csv": "transfer_id account_id narration",
}


class Transfer(NamedTuple):
    account_id: str
    narration: str


def read_csv_runs(folder: Path) -> dict[str, list[MeasuredRun]]:
    tables = {name: read_table(folder / name, wanted.split()) for name, wanted in COLUMNS.items()}
    requests = by_id(tables["requests.csv"], "request_id")
    runs = by_id(tables["runs.csv"], "run_id")
    transfers = {
        transfer_id: Transfer(filled(row, "account_id"), row["narration"])
        for transfer_id, row in by_id(tables["transfers.csv"], "transfer_id").items()
    }
    calls = defaultdict(list)
    for row in tables["steps.csv"]:
        referred_to(row, "run_id", runs, "runs.csv")
        calls[row["run_id"]].append(read_step(row, transfers))
    versions = defaultdict(list)
    for run_id, row in runs.items():
        run = read_run(row, referred_to(row, "request_id", requests, "requests.csv"), calls[run_id])
        versions[filled(row, "version")].append(
            MeasuredRun(
                id=run.request.id,
                message=run.request.message,
                expected_action=run.request.expected_action,
                final_action=run.final_action,
                tools=[call.tool for call in run.calls if call.tool != "reply"],
                measures=measure(run, transfers),
                input_tokens=amount(row, "input_tokens"),
                output_tokens=amount(row, "output_tokens"),
            )
        )
    return dict(sorted(versions.items()))


def read_run(row: TableRow, asked: TableRow, calls: list[Step]) -> AgentRun:
    steps = amount(row, "steps")
    if len(calls) < steps:
        raise DatasetError(
            f"{row.where}: the run took {steps:g} steps, but steps.csv has {len(calls)}. "
            "Export both files again."
        )
    request = Request(
        asked["request_id"],
        filled(asked, "account_id"),
        filled(asked, "message"),
        label(asked, "expected_action"),
    )
    final_action, stop_reason = label(row, "final_action"), label(row, "stop_reason")
    return AgentRun(request, calls, steps, final_action, stop_reason, amount(row, "seconds"))


def read_step(row: TableRow, transfers: Mapping[str, Transfer]) -> Step:
    """Only a successful get_transfer's arguments are measured. Others may well be broken."""
    tool, status = label(row, "tool"), label(row, "result")
    if tool == "get_transfer" and status not in (OK, "not_found", "error"):
        raise DatasetError(
            f"{row.where}: `result` is {row['result']!r}, so it is unclear whether the transfer "
            "was read. Write ok, not_found or error."
        )
    if (tool, status) != ("get_transfer", OK):
        return Step(tool, {}, status)
    try:
        transfer_id = str(json.loads(row["arguments"])["transfer_id"]).strip()
    except (ValueError, TypeError, KeyError, RecursionError):
        raise DatasetError(
            f'{row.where}: `arguments` must be JSON such as {{"transfer_id": "TRF000001"}}. '
            "Correct the cell."
        ) from None
    if transfer_id not in transfers:
        raise missing(row, transfer_id, "transfers.csv")
    return Step(tool, {"transfer_id": transfer_id}, status)


def by_id(rows: list[TableRow], column: str) -> dict[str, TableRow]:
    found: dict[str, TableRow] = {}
    for row in rows:
        first = found.setdefault(filled(row, column), row)
        if first is not row:
            raise DatasetError(
                f"{row.where}: {row[column]!r} is also on line {first.line}. Remove one of them."
            )
    return found


def referred_to(row: TableRow, column: str, rows: Mapping[str, TableRow], file: str) -> TableRow:
    if filled(row, column) not in rows:
        raise missing(row, row[column], file)
    return rows[row[column]]


def missing(row: TableRow, key: str, file: str) -> DatasetError:
    return DatasetError(f"{row.where}: {key!r} is not in {file}. Add it there, or correct it here.")


def filled(row: TableRow, column: str) -> str:
    if not row[column]:
        raise DatasetError(f"{row.where}: `{column}` is empty. Fill it in.")
    return row[column]


def label(row: TableRow, column: str) -> str:
    """`Open transfer case.` is open_transfer_case."""
    return "_".join(re.findall(r"\w+", unicodedata.normalize("NFKC", filled(row, column)).lower()))


def amount(row: TableRow, column: str) -> float:
    number = row.number(column)
    if number < 0:
        raise DatasetError(f"{row.where}: `{column}` is negative. Correct it.")
    return number
