import pytest

from evals.local_models import GRANITE, SMOLLM2
from pytest_supportbot_evals import exact_match
from supportbot.helpdesk.classifier import classify


def cluster(case, actual):
    """Names the faults that we know of. Any other miss names itself."""
    expected = case.expected
    if actual["category"] != expected["category"]:
        return {
            "churn_risk": "churn_risk read as another category",
            "out_of_scope": "out-of-scope treated as answerable",
        }.get(expected["category"])
    if "angry" in case.tags and actual["severity"] > expected["severity"]:
        return "severity inflated by angry tone"
    if "calm" in case.tags and actual["severity"] < expected["severity"]:
        return "severity hidden by calm tone"
    return None


@pytest.mark.golden("datasets/classification.jsonl", baseline=True, models=[GRANITE, SMOLLM2])
@pytest.mark.parametrize("prompt", ["v1", "v2"])
def test_classification(case, llm, prompt):
    actual = classify(llm, case.input, prompt)
    assert exact_match(actual, case.expected, reason=cluster(case, actual))
