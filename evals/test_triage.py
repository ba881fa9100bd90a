import pytest

from evals.local_models import GRANITE
from pytest_supportbot_evals import check, exact_match, probability, within
from supportbot.triage.questions import triage


@pytest.mark.golden("datasets/triage.jsonl", baseline=True, models=[GRANITE])
def test_triage(case, llm):
    decision, expected = triage(llm, case.input), case.expected
    category = decision["category"]
    if category.choice and not category.probabilities:
        check(exact_match({"category": category.choice}, {"category": expected["category"]}))
    else:
        check(probability(category.probabilities, expected["category"], name="category"))
    check(probability(decision["refund"].noul, expected["refund"], name="refund"))
    check(within(decision["urgency"].score, expected["urgency"], 0.5, name="urgency"))
