"""`exact_match`: a value, or the expected fields of one, against the dataset's."""

from __future__ import annotations

import re
from os.path import commonprefix
from typing import Any

from ..core.errors import ScoreError
from ..core.plain import as_text
from ..core.record import OTHER_LABEL, Evidence
from ..datasets.cells import is_absent
from .alternatives import is_one_of, options_of
from .equality import Field, equal, fields, is_number, spelled
from .excerpts import ABSENT, redacted, shown
from .labels import Reason, label, own_reason
from .panels import Line, Panel
from .reporting import Reporting
from .score import Score

IDENTIFIER_FIELD = re.compile(r"(^|[._ ])(id|number|code|zip|phone)$|[a-z]I[dD]$")
MAX_DETAIL_FIELDS = 20


def exact_match(actual: Any, expected: Any, *, reason: Reason = None) -> Score:
    """Text ignores outer whitespace; mappings and models are compared on the expected fields.

    A miss is named after the first field that differs. `reason` names it instead: a text, or a
    function of (actual, expected) that gives one, or None to keep ours.
    """
    if is_absent(expected):
        raise ScoreError(
            f"exact_match has nothing to compare with: expected is {expected}. Give the row an "
            '`expected` value or map one with columns={"expected": ...}. To expect None itself, '
            "assert `actual is None`.",
            reason="no expected value",
        )
    wrong: list[Field] = []
    labels: dict[str, list[str]] = {}
    for field in fields(actual, expected):
        same = equal(field.actual, field.expected)
        if not same:
            wrong.append(field)
        if (wanted := label(field.expected)) is not None:
            got = label(field.actual) or OTHER_LABEL
            labels[field.name] = [wanted, wanted if same else OTHER_LABEL if got == wanted else got]
    reasons = [_reason(field) for field in wrong]
    evidence: Evidence = {"labels": labels, "differences": list(map(_difference, wrong))}
    return Score(
        not wrong,
        (own_reason(reason, actual, expected) or reasons[0]) if wrong else None,
        "\n".join(map(_detail, wrong[:MAX_DETAIL_FIELDS])),
        output=actual,
        expected=expected,
        also=reasons[1:],
        evidence={key: found for key, found in evidence.items() if found},
    )


def _reason(field: Field) -> str:
    name = field.name or "value"
    actual, expected = spelled(field.actual), spelled(field.expected)
    if actual is ABSENT:
        return f"{name} missing"
    if isinstance(expected, dict) and not isinstance(actual, dict) and not is_one_of(expected):
        return f"{name} is not an object"
    if IDENTIFIER_FIELD.search(field.name):
        return f"wrong {name}"
    if is_number(actual) and is_number(expected) and (actual > expected or actual < expected):
        return f"{name} {'over' if actual > expected else 'under'}-rated"
    wanted, got = label(field.expected), label(field.actual)
    if wanted is None or wanted == got:
        return f"wrong {field.name or ('text' if isinstance(expected, str) else 'value')}"
    prefix = f"{field.name}: " if field.name else ""
    return f"{prefix}{wanted} read as {got or 'something else'}"


def _detail(field: Field) -> str:
    name, actual, expected = field
    if isinstance(actual, str) and isinstance(expected, str):
        actual, expected = redacted(actual), redacted(expected)
        start = len(commonprefix([actual, expected])) - 40  # noqa: RUF071 - not paths
        if start > 100:  # or the cut texts would look the same
            actual, expected = f"...{actual[start:]}", f"...{expected[start:]}"
    wanted = " or ".join(map(shown, options_of(expected)))
    return f"{name}{': ' if name else ''}expected {wanted}, got {shown(actual)}"


def _difference(field: Field) -> dict[str, Any]:
    """A missing field has no "actual"."""
    found = {} if field.actual is ABSENT else {"actual": field.actual}
    return {"field": field.name, "expected": field.expected, **found}


def _panel(differences: list[dict[str, Any]]) -> Panel:
    lines = []
    for each in differences:
        expected, actual = each["expected"], each.get("actual", repr(ABSENT))
        cells = [
            each["field"] or "answer",
            " or ".join(map(as_text, options_of(expected))),
            as_text(actual),
        ]
        lines.append(Line(cells, "bad"))
    return Panel("What differs", ["Field", "Expected", "Actual"], lines, layout="diff")


REPORTING = Reporting("differences", _panel)
