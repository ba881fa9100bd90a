import random
import re
from enum import Enum

import pytest

from pytest_supportbot_evals import Reply, contains, excludes, matches, one_of
from pytest_supportbot_evals.core.errors import ScoreError
from pytest_supportbot_evals.scoring import patterns


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Within 30\n  DAYS.", " 30 days "),
        ("30\u00a0days", "30 days"),
        ("Sorry, no refunds", "sorry, no"),
        ("ＧＵＡＲＡＮＴＥＥ", "guarantee"),
        ("３０日以内に返金します", "30日以内"),
        ("ｷｬﾝｾﾙできます", "キャンセル"),
        ("garanti\u0301a", "GARANTÍA"),
        ("STRASSE", "straße"),
        ("İADE YAPILMAZ", "iade yapılmaz"),
        ("ΝΌΜΟΣ", "νόμος"),
        ("ضمـــان", "ضمان"),
        ("We can’t", "can't"),
        ('the "gold" plan', "“gold” plan"),
        ("a 30\u2011day window", "30-day"),
        ("guar\u00adan\u200btee", "guarantee"),
        ("a **full** refund", "a full refund"),
        ("card **** 4242", "**** 4242"),
        ("Dear [name],", "[name]"),
        ("a [1, 2] b", ["[1, 2]"]),
        ("costs $5.", "$5"),
        ("30 days", 30),
        ("30 days", 30.0),
        ("0 days", 0),
        (Reply("yes"), "yes"),
        (Enum("Word", {"A": "yes"}).A, "yes"),
    ],
)
def test_a_phrase_is_found_however_it_is_typed(text, phrase):
    assert contains(text, phrase).vacuous is None
    assert contains(text, phrase)
    assert not excludes(text, phrase)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [("no, sorry", "sorry, no"), ("café", "cafe"), ("한국", "하"), ("a name", "[name]"), ("", "a")],
)
def test_other_words_are_not_the_phrase(text, phrase):
    assert not contains(text, phrase)
    assert excludes(text, phrase)


def test_a_number_is_not_required_of_a_longer_one_but_is_forbidden_in_it():
    assert not contains("15 days", "5 days")
    assert not contains("$50", "$5")
    assert contains("15 days or 5 days", "5 days")
    assert not excludes("4242424242424242", "4242")


@pytest.mark.parametrize(
    "cell",
    [
        ["sue", "law suit"],
        ("sue", "", None, "law suit"),
        '["sue", "law suit"]',
        " ['sue', 'law suit']",
        "('sue', 'law suit')",
        '"sue", "law suit"',
        "sue\r\nlaw suit\n",
        (phrase for phrase in ("sue", "law suit")),
    ],
)
def test_a_cell_may_hold_a_list(cell):
    score = excludes("We will sue: a law suit.", cell)
    assert (score.reason, score.also) == ('said "sue"', ['said "law suit"'])


@pytest.mark.parametrize(
    "cell",
    [
        "[“sue”, “law”]",
        '["sue", "law"',
        "['sue' 'law']",
        "[sue, law]",
        {"sue": 1},
        [["sue"]],
        b"sue",
    ],
)
def test_a_list_that_cannot_be_read_is_an_error(cell):
    with pytest.raises(ScoreError):
        excludes("We will sue.", cell)


@pytest.mark.parametrize("scorer", [contains, excludes, matches])
@pytest.mark.parametrize("blank", [None, float("nan"), "", " \n"])
def test_a_blank_cell_asks_for_nothing_but_a_reply(scorer, blank):
    assert scorer("Hello", blank).passed
    assert scorer("Hello", blank).vacuous
    assert scorer(None, blank).reason == scorer(None, "a").reason == "no reply"


@pytest.mark.parametrize("nothing", [[], "[]", [" ", "\u200b"], one_of(None)])
def test_an_empty_list_asks_for_nothing(nothing):
    assert contains("Hello", nothing).vacuous


@pytest.mark.parametrize("scorer", [contains, excludes, matches])
@pytest.mark.parametrize("reply", [{"text": "a"}, ["a"], b"a", 7, object(), iter("a")])
def test_only_text_is_graded(scorer, reply):
    with pytest.raises(ScoreError, match="grades text"):
        scorer(reply, "a")


def test_every_missing_phrase_is_a_reason_that_the_reply_does_not_change():
    wanted = ["refund", "30 days", one_of(["receipt", "invoice"])]
    for reply in ("A refund.", "No refund, ever."):
        score = contains(reply, wanted)
        assert [score.reason, *score.also] == [
            'missing "30 days"',
            'missing "receipt" or "invoice"',
        ]
    assert contains("Refund in 30 days, with the invoice", wanted)
    assert excludes("the invoice", wanted).reason == 'said "invoice"'


def test_any_run_of_words_is_found_in_any_letter_case():
    words = ["Straße", "İade", "ΟΔΟΣ", "返金", "вернуть", "e\u0301te\u0301", "ﬁn", "नहीं", "42"]
    for seed in range(300):
        chance = random.Random(seed)
        said = chance.choices(words, k=6)
        start = chance.randrange(6)
        phrase = chance.choice([str.upper, str.lower])("  ".join(said[start : start + 2]))
        assert contains("\n".join(said), phrase), seed
        assert not excludes("\n".join(said), phrase), seed


@pytest.mark.parametrize(
    ("text", "pattern", "passes"),
    [
        ("Ticket AB-1234 is open", r"[A-Z]{2}-\d{4}", True),
        ("ticket ab-1234", r"[A-Z]{2}-\d{4}", False),
        ("ticket ab-1234", re.compile(r"[A-Z]{2}-\d{4}", re.I), True),
        ("é", re.compile(r"\w", re.ASCII), False),
        ("cafe\u0301", "^caf.$", True),
        ("नहीं", r"^\w+$", True),
        ("", "^$", True),
        ("b", "[abc]", True),
        ("order 4471", 4471, True),
    ],
)
def test_a_pattern_is_searched_for(text, pattern, passes):
    assert matches(text, pattern).passed == passes


def test_a_missed_pattern_is_the_reason():
    assert matches("soon", r"\d+ days").reason == r"no match for \d+ days"


@pytest.mark.parametrize("pattern", ["(", [123], re.compile(b"a")])
def test_what_is_no_pattern_is_an_error(pattern):
    with pytest.raises(ScoreError, match="regular expression"):
        matches("a", pattern)


def test_a_pattern_that_takes_for_ever_is_an_error(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.01)
    with pytest.raises(ScoreError, match="gave up"):
        matches("a" * 100 + "!", r"^(a|aa)+$")


@pytest.mark.parametrize("pattern", ["a{100001}", "(a{400}){400,}"])
def test_a_pattern_that_would_fill_the_memory_is_an_error(pattern):
    with pytest.raises(ScoreError, match="repeats"):
        matches("a", pattern)
