"""How well `judge.faithful` and the plain judge agree with people.

Usage: python -m benchmarks.faithfulness ROWS.jsonl --eval-judge=ID [other pytest options]

Each row has an `id`, `input`, `context`, `answer` and a `label` of the BEGIN dataset. The
recordings are kept beside that file, so a second run pays only for what is new.
"""

import os
import sys
from pathlib import Path

import pytest

from pytest_supportbot_evals import agrees

RUBRIC = "The context supports every claim in the answer."
FAITHFUL = {"Fully attributable": True, "Not fully attributable": False}


def main(rows: Path, options: list[str]) -> int:
    os.environ["LABELLED_ROWS"] = str(rows)
    cassettes = f"--eval-cassettes={rows.with_suffix('.cassettes')}"
    return pytest.main([__file__, "--eval-mode=record", "--eval-timeout=600", cassettes, *options])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]) if sys.argv[1:] else __doc__)


@pytest.mark.golden(os.environ["LABELLED_ROWS"], min_pass_rate=0)
@pytest.mark.parametrize("method", ["faithful", "plain"])
def test_agreement(case, judge, method):
    shown = {"input": case.input, "context": case["context"]}
    if method == "faithful":
        verdict = judge.faithful(case["answer"], **shown)
    else:
        verdict = judge(case["answer"], RUBRIC, **shown)
    assert agrees(verdict, FAITHFUL[case["label"]])
