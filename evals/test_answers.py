import pytest

from evals.grounding import grounded
from evals.local_models import GRANITE, SMOLLM3
from pytest_supportbot_evals import Score
from supportbot.helpdesk.agent import answer


@pytest.mark.golden("datasets/answers.jsonl", baseline=True, models=[GRANITE], judges=[SMOLLM3])
def test_answers(case, llm, judge):
    run = answer(llm, case.input)
    if not run.reply:
        assert Score(False, "no reply", output=run.messages)
    assert grounded(judge, case.input, run.steps, run.reply)
