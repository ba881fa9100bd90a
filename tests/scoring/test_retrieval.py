from math import log2
from types import SimpleNamespace

import pytest

from pytest_supportbot_evals import retrieved
from pytest_supportbot_evals.core.errors import ScoreError
from pytest_supportbot_evals.scoring import retrieval


@pytest.mark.parametrize(
    ("ids", "relevant", "k", "figures"),
    [
        ("xab", ["a", "b"], 2, [1 / 2, 1 / 2, (1 / log2(3)) / (1 + 1 / log2(3)), 1 / 2]),
        ("ba", {"a": 3, "b": "1", "c": 0}, 2, [1, 1, (1 + 3 / log2(3)) / (3 + 1 / log2(3)), 1]),
        ("a", ["a"], 5, [1, 1 / 5, 1, 1]),
        ("aab", ["a", "b", "b"], 2, [1 / 2, 1 / 2, 1 / (1 + 1 / log2(3)), 1]),
        ("xya", ["a"], 2, [0, 0, 0, 1 / 3]),
        ("ab", ["a", "b", "c"], 1, [1 / 3, 1, 1, 1]),
        ("c", {"a": 1, "c": -1}, 1, [0, 0, 0, 0]),
        ("", ["a"], 3, [0, 0, 0, 0]),
    ],
)
def test_the_metrics_follow_trec_eval(monkeypatch, ids, relevant, k, figures):
    metrics = {}
    monkeypatch.setattr(retrieval, "metric", metrics.__setitem__)
    assert retrieved(list(ids), relevant, k=k).passed == (figures[0] == 1)
    assert list(metrics) == [f"recall@{k}", f"precision@{k}", f"ndcg@{k}", "mrr"]
    assert list(metrics.values()) == pytest.approx(figures)


@pytest.mark.parametrize(
    "cell", ["7, b", "7;b", "7\nb", '[7, "b"]', "[7.0, 'b']", {7, "b"}, '{"7": 2, "b": 1, "c": 0}']
)
def test_relevant_ids_come_straight_from_a_cell(cell):
    assert retrieved([7, "b"], cell, k=2)
    assert retrieved(["7", "c"], cell, k=2).reason == "recall@2 too low"
    assert retrieved(["7", "c"], cell, k=2, min_recall=0.5)


def test_finding_nothing_is_a_further_reason():
    assert retrieved(["x"], "a", k=1).also == ["nothing relevant in the top 1"]
    assert "No ranking can reach" in retrieved(["a"], "a, b", k=1).detail


@pytest.mark.parametrize("blank", [None, "", [], {}, {"a": 0}])
def test_no_relevant_documents_ask_for_nothing(blank):
    assert retrieved(["a"], blank, k=1).vacuous
    assert not retrieved(None, blank, k=1)


@pytest.mark.parametrize(
    ("ids", "relevant", "options"),
    [
        ("abc", ["a"], {}),
        ({"a", "b"}, ["a"], {}),
        ([SimpleNamespace(id="a")], ["a"], {}),
        ([("a", 0.9)], ["a"], {}),
        (["a"], {"a": "high"}, {}),
        (["a"], ["a"], {"k": 0}),
        (["a"], ["a"], {"k": 1.5}),
        (["a"], ["a"], {"min_recall": 80}),
        (["a"], ["a"], {"min_recall": float("nan")}),
    ],
)
def test_what_cannot_be_graded_is_an_error(ids, relevant, options):
    with pytest.raises(ScoreError):
        retrieved(ids, relevant, **{"k": 3} | options)
