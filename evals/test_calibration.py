import pytest

from evals.grounding import grounded
from evals.local_models import GRANITE, SMOLLM2, SMOLLM3
from pytest_supportbot_evals import agrees

JURY = [SMOLLM3, GRANITE, SMOLLM2]


@pytest.mark.golden("datasets/judged_replies.jsonl", baseline=True, judges=JURY)
def test_calibration(case, judge):
    assert agrees(grounded(judge, case.input, case["context"], case["output"]), case.expected)
