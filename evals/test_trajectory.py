import pytest

from evals.local_models import GRANITE, SMOLLM2
from pytest_supportbot_evals import trajectory
from supportbot.helpdesk.agent import answer


@pytest.mark.golden("datasets/trajectory.jsonl", baseline=True, models=[GRANITE, SMOLLM2])
def test_trajectory(case, llm):
    run = answer(llm, case.input)
    assert trajectory(run.messages, case.expected, equivalent={"lookup_order": ["search_orders"]})
