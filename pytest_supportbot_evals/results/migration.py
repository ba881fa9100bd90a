"""Bringing a run record of an earlier format up to this one."""

from __future__ import annotations

from typing import Any

NO_CUSTOMER = {"customer_calls": 0, "customer_cost": 0.0, "unpriced_customer_calls": 0}
# What format 2 added, with the values that a run of format 1 would have had.
ADDED_IN_2: dict[str, dict[str, Any]] = {
    "run": {
        "narrowed": False,
        "folder": ".",
        "launcher": "pytest",
        "demo": False,
        "shared": {},
    },
    "totals": NO_CUSTOMER,
    "suites": {
        **NO_CUSTOMER,
        "floors": {},
        "max_error_rate": None,
        "unselected_rows": 0,
        "picked": False,
        "checks": {},
    },
    "cases": NO_CUSTOMER,
}


def migrated(record: dict[str, Any]) -> dict[str, Any]:
    """What is not shaped like a record is left for validation to refuse."""
    if record["format"] == 1:
        record = ADDED_IN_2["run"] | record | {"format": 2}
        for name in ("totals", "suites", "cases"):
            found = record.get(name)
            for part in found if isinstance(found, list) else [found]:
                if isinstance(part, dict):
                    part.update(ADDED_IN_2[name] | part)
    return record
