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
    tool_results = "\n".join(map(str, run.steps)) or "No tool was called."
    assert grounded(judge, case.input, tool_results, run.reply)
