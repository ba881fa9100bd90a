"""Run records built from a few words, for tests of what reads them."""

from pytest_supportbot_evals.results.assemble import assemble
from pytest_supportbot_evals.results.changes import changes_since

OUTCOMES = {"P": "pass", "M": "miss", "E": "error", "S": "skipped"}


def case(row_id, outcome="pass", suite="chat", **fields):
    reason = fields.pop("reason", {"miss": "wrong", "error": "provider error"}.get(outcome))
    test = fields.pop("test", f"test_evals.py::test_{suite}")
    return {
        "suite": suite,
        "test": test,
        "id": row_id,
        "nodeid": f"{test}[{row_id}]",
        "model": "m",
        "variant": None,
        "repeat": 0,
        "line": 1,
        "digest": "d",
        "tags": [],
        "outcome": outcome,
        "reason": reason,
        "detail": None,
        "reasons": [reason] if outcome == "miss" else [],
        "tolerated": False,
        "baseline": None,
        "input": "in",
        "expected": "yes",
        "output": "yes" if outcome == "pass" else "no",
        "calls": 1,
        "cost": 0.001,
        "unpriced_calls": 0,
        "cost_sources": ["provider"],
        "judge_calls": 0,
        "judge_cost": 0.0,
        "unpriced_judge_calls": 0,
        "customer_calls": 0,
        "customer_cost": 0.0,
        "unpriced_customer_calls": 0,
        "input_tokens": 10,
        "output_tokens": 5,
        "latency": 0.1,
        "recorded_on": "2026-01-02",
        "scores": [],
        "spans": [],
        **fields,
    }


def against(base, run):
    return run | {"changes": changes_since(base, run)}


def cases(outcomes, **fields):
    """Rows r0, r1... from letters: Pass, Miss, Error, Skipped."""
    return [
        case(f"r{n}", OUTCOMES[letter], **{"line": n + 1} | fields)
        for n, letter in enumerate(outcomes)
    ]


def record(rows, *, floor=None, floors=None, baseline=False, gate="strict", problems=(), **info):
    specs = [
        {"name": name, "test": test, "dataset": "rows.jsonl"}
        | {"min_pass_rate": floor, "baseline": baseline}
        | {"floors": floors or {}, "max_error_rate": None, "unselected_rows": 0, "picked": False}
        for test, name in {row["test"]: row["suite"] for row in rows}.items()
    ]
    defaults = {"mode": "replay", "started": "2026-01-02T03:04:05Z", "commit": "abc123"}
    defaults |= {"shard": None, "rerun_options": [], "spent": 0.0, "notes": []}
    defaults |= {
        "narrowed": False,
        "folder": ".",
        "launcher": "pytest",
        "demo": False,
        "shared": {},
    }
    return assemble(defaults | info, specs, rows, gate=gate, problems=list(problems))
