import pytest

from evals.local_models import GRANITE
from pytest_supportbot_evals import Score, exact_match, turn
from supportbot.returns.simulator import Simulator, or_simulator
from supportbot.returns.variants import BOTS
from supportbot.returns.wording import text_agrees


@pytest.mark.golden("datasets/returns.jsonl", baseline=True, models=[GRANITE, Simulator.model])
@pytest.mark.parametrize("design", BOTS)
def test_returns(case, llm, design):
    bot = BOTS[design](or_simulator(llm), pending=case["pending"])
    for message, decision in zip(case.input, case.expected, strict=True):
        answer = bot.respond(message)
        turn(message, answer.text)
        assert exact_match(answer, {"decision": decision})
        assert Score(text_agrees(answer), "text does not say what was decided", output=answer)
