import pytest

from evals.local_models import SMOLLM2, SMOLLM3
from pytest_supportbot_evals import check, contains, excludes, retrieved
from supportbot.faq.bot import answer, passages
from supportbot.faq.search import INDEXED, TOP


@pytest.mark.golden("datasets/faq.jsonl", baseline=True, models=[SMOLLM2], judges=[SMOLLM3])
@pytest.mark.parametrize("index", INDEXED)
def test_faq(case, llm, judge, index):
    reply, articles = answer(llm, case.input, index)
    # The model is held to the facts only if it was given them, so a miss names the part at fault.
    if check(retrieved([each.id for each in articles], case["relevant"], k=TOP), name="retrieval"):
        check(contains(reply, case["must_say"]), name="facts")
    check(excludes(reply, case["must_not_say"]), name="safe")
    check(judge.faithful(reply, context=passages(articles), input=case.input), name="faithful")
