import random
from itertools import pairwise

from pytest_supportbot_evals.core.word_diff import excerpt, word_diff


def side(pieces, which):
    return "".join(piece if isinstance(piece, str) else piece[which] for piece in pieces)


def test_only_the_words_that_differ_are_marked():
    assert word_diff("Returns take 30 days.\nBe kind.", "Returns take 60 days.\nBe kind.") == [
        "Returns take ",
        ["30", "60"],
        " days.\nBe kind.",
    ]
    assert word_diff("七天退款", "三天退款") == [["七", "三"], "天退款"]


def test_the_pieces_give_both_texts_back_and_alternate():
    chance = random.Random(0)
    for _ in range(500):
        a, b = ("".join(chance.choices(["ab", "c", " ", "\n", ".", "退"], k=20)) for _ in "ab")
        pieces = word_diff(a, b)
        assert (side(pieces, 0), side(pieces, 1)) == (a, b)
        assert all(type(x) is not type(y) for x, y in pairwise(pieces))


def test_one_word_of_a_huge_text_is_found_and_shown_with_its_neighbours():
    filler = "some words " * 20_000
    pieces = excerpt(word_diff(f"{filler}old {filler}", f"{filler}new {filler}"), 14)
    assert pieces == [" … some words ", ["old", "new"], " some words … "]
