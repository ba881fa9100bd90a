import json
import random
from itertools import chain, combinations, permutations, product
from types import SimpleNamespace

import pytest

from pytest_supportbot_evals.core.errors import ScoreError
from pytest_supportbot_evals.datasets.load import load_cases
from pytest_supportbot_evals.scoring.trajectory import trajectory
from pytest_supportbot_evals.scoring.trajectory.matching import closest_pairs


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


@pytest.mark.parametrize(
    ("actual", "expected", "mode", "reason"),
    [
        ("", [], "exact", ""),
        ("A", [], "exact", "extra A"),
        ("AA", ["A", "A"], "exact", ""),
        ("A", ["A", "A"], "exact", "missing A"),
        ("A", ["A", "A"], "subsequence", "missing A"),
        ("AAA", ["A"], "exact", "extra A"),
        ("AAB", ["A", "B", "A"], "exact", "B out of order"),
        ("BAC", [["A", "B"], "C"], "exact", ""),
        ("ACB", [["A", "B"], "C"], "exact", "B out of order"),
        ("XBXAC", [["A", "B"], "C"], "subsequence", ""),
        ("CBA", [["A", "B"], "C"], "unordered", ""),
        ("CBAX", [["A", "B"], "C"], "unordered", "extra X"),
        ("AX", ["A", "B"], "exact", "missing B"),
        ("AB", "A, B", "exact", ""),
        ("AB", "[A -> B]", "exact", ""),
    ],
)
def test_modes(actual, expected, mode, reason):
    score = trajectory(list(actual), expected, mode=mode)
    assert (score.passed, score.reason) == (not reason, reason)


@pytest.mark.parametrize(
    ("given", "passes"),
    [
        ({"id": "4471", "on": True, "to": {"a": 1}, "more": 1}, True),
        ({"id": 9999, "on": True, "to": {"a": 1}}, False),
        ({"id": 4471, "on": 1, "to": {"a": 1}}, False),
        ({"id": 4471, "on": True, "to": {"a": 1, "force": True}}, False),
        ({"id": 4471, "to": {"a": 1}}, False),
        ('{"id": 44', False),
        (None, False),
    ],
)
def test_given_arguments_must_match(given, passes):
    expected = [call("refund", id=4471, on=True, to={"a": 1})]
    score = trajectory([{"name": "refund", "arguments": given}], expected)
    assert score.passed == passes
    assert passes or score.reason.startswith("wrong argument ")


def test_a_miss_is_shown_aligned():
    actual = ["greet", call("find", order_id=9)]
    score = trajectory(actual, [call("find", order_id=4), "refund"])
    assert (score.reason, score.also) == (
        "missing refund",
        ["wrong argument order_id", "extra greet"],
    )
    assert score.detail.splitlines() == [
        "The first difference is at step 1.",
        "  step  expected          actual",
        "> 1     -                 greet             extra greet",
        "> 2     find(order_id=4)  find(order_id=9)  wrong argument order_id: expected 4, got 9",
        "> 3     refund            -                 missing refund",
    ]
    assert [step["status"] for step in score.evidence["alignment"]] == ["extra", "wrong", "missing"]


def test_a_long_miss_shows_the_part_that_differs():
    expected = [call("step", n=n) for n in range(500)]
    detail = trajectory(expected[:300] + expected[301:], expected).detail
    assert "> 301" in detail
    assert len(detail.splitlines()) < 50


def test_matching_is_not_greedy():
    actual = [call("get", id=1), call("get", id=2)]
    assert trajectory(actual, [["get", call("get", id=1)]])


def test_only_a_pass_that_needs_a_stand_in_is_tagged():
    options = {"equivalent": {"lookup": ["search"]}, "mode": "subsequence"}
    assert trajectory(["search"], ["lookup"], **options).tags == ["tier:search"]
    assert not trajectory(["search", "lookup"], ["lookup"], **options).tags
    assert not trajectory(["lookup"], ["search"], **options)


def test_only_filters_both_sides_but_hides_nothing_forbidden():
    actual, expected = ["think", "search", "delete"], ["greet", "lookup"]
    options = {"only": ["lookup"], "equivalent": {"lookup": "search"}}
    assert trajectory(actual, expected, **options)
    assert trajectory(actual, expected, forbidden="delete", **options).reason == "forbidden delete"


def test_a_forbidden_call_may_have_arguments():
    options = {"forbidden": [call("refund", id=9999)], "mode": "subsequence"}
    assert trajectory([call("refund", id=4471)], [], **options)
    assert not trajectory([call("refund", id=9999)], [], **options)


ARGUMENTS = '{"id": 1}'
CHAT = {
    "role": "assistant",
    "content": None,
    "tool_calls": [
        {"id": "c", "type": "function", "function": {"name": "get", "arguments": ARGUMENTS}}
    ],
}
RESPONSES_CALL = {"type": "function_call", "call_id": "c", "name": "get", "arguments": ARGUMENTS}
TOOL_USE = {"type": "tool_use", "id": "c", "name": "get", "input": {"id": 1}}
CONVERSATIONS = {
    "chat": [
        {"role": "user", "name": "ann", "content": "hi"},
        CHAT,
        {"role": "tool", "name": "get", "content": "ok"},
        {"role": "assistant", "name": "bot", "content": "done"},
    ],
    "completion": {"choices": [{"message": CHAT}]},
    "responses": [
        {"type": "reasoning", "summary": []},
        RESPONSES_CALL,
        {"type": "function_call_output", "name": "get", "output": "ok"},
    ],
    "anthropic": [
        {"role": "assistant", "content": [{"type": "text", "text": "Let me see"}, TOOL_USE]},
        {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
    ],
    "gemini": [
        {"role": "model", "parts": [{"functionCall": {"name": "get", "args": {"id": 1}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "get", "response": {}}}]},
    ],
    "langchain": [
        {"type": "ai", "content": [TOOL_USE], "tool_calls": [{"name": "get", "args": {"id": 1}}]},
        {"type": "tool", "name": "get", "content": "ok"},
    ],
    "function as a name": [{"function": "get", "arguments": {"id": 1}}],
    "objects": (SimpleNamespace(name="get", arguments={"id": 1}),),
}


@pytest.mark.parametrize("shape", CONVERSATIONS)
def test_calls_are_read_from_messages(shape):
    assert trajectory(CONVERSATIONS[shape], ["get"]).output == [call("get", id=1)]


def test_calls_are_read_from_sdk_objects():
    from anthropic.types import Message
    from google.genai.types import Content, Part
    from openai.types.chat import ChatCompletionMessage
    from openai.types.responses import Response
    from pydantic_ai import messages as ai

    for actual in (
        [ChatCompletionMessage(**CHAT)],
        Response.construct(output=[RESPONSES_CALL]),
        Message.construct(role="assistant", content=[TOOL_USE]),
        [Content(role="model", parts=[Part.from_function_call(name="get", args={"id": 1})])],
        [
            ai.ModelResponse([ai.TextPart("hi"), ai.ToolCallPart("get", ARGUMENTS)]),
            ai.ModelRequest([ai.ToolReturnPart("get", "ok")]),
        ],
    ):
        assert trajectory(actual, ["get"]).output == [call("get", id=1)]


@pytest.mark.parametrize(
    ("actual", "expected", "options"),
    [
        (None, [], {}),
        ("I refunded it", [], {}),
        ([{"tool": "refund"}], [], {}),
        ([{"type": "function", "tool": "refund"}], [], {}),
        ([7], [], {}),
        ([], None, {}),
        ([], "", {}),
        ([], "[[a, b], c]", {}),
        ([], [[["a"]]], {}),
        (["a"], [{"name": "a", "argumnets": {"id": 1}}], {}),
        (["a"], [{"name": "a", "arguments": "id=1"}], {}),
        ([], [], {"mode": "any"}),
        ([], [], {"only": []}),
        ([], [], {"equivalent": ["a"]}),
    ],
)
def test_what_cannot_be_graded_is_an_error(actual, expected, options):
    with pytest.raises(ScoreError):
        trajectory(actual, expected, **options)


def test_a_call_with_a_type_of_its_own_is_not_overlooked():
    actual = [{"type": "action", "name": "refund", "arguments": {}}]
    assert trajectory(actual, []).reason == "extra refund"
    assert trajectory([call("")], []).reason == "extra nameless call"


def test_a_row_scores_the_same_from_jsonl_and_from_a_csv_cell(tmp_path):
    expected = [["a", call("b", id=1)], "c"]
    cell = json.dumps(expected).replace('"', '""')
    (tmp_path / "a.jsonl").write_text(json.dumps({"input": "x", "expected": expected}))
    (tmp_path / "a.csv").write_text(f'input,expected\nx,"{cell}"\n')
    for name in ("a.jsonl", "a.csv"):
        [case] = load_cases(tmp_path / name, name=name)
        assert trajectory([call("b", id=1), "a", "c"], case.expected)
        assert trajectory([call("b", id=2), "a", "c"], case.expected).reason == "wrong argument id"


def brute_force(actual, steps, mode, equivalent):
    def fits(made, wanted):
        named = made["name"] in (wanted["name"], *equivalent.get(wanted["name"], ()))
        return named and wanted["arguments"].items() <= made["arguments"].items()

    size = sum(map(len, steps))
    if mode != "subsequence" and size != len(actual):
        return False
    groups = [list(chain(*steps))] if mode == "unordered" else steps
    return any(
        all(map(fits, chosen, chain(*order)))
        for order in product(*map(permutations, groups))
        for chosen in combinations(actual, size)
    )


@pytest.mark.parametrize("mode", ["exact", "subsequence", "unordered"])
def test_matching_agrees_with_brute_force(mode):
    outcomes = []
    for seed in range(1500):
        chance = random.Random(seed)

        def some_call(keys, chance=chance):
            return call(chance.choice("aab"), **{key: chance.randrange(2) for key in keys})

        sizes = chance.choice([[1, 1, 1], [2, 1], [1, 3], [2, 2], [4], [1, 2, 1], [5]])
        steps = [[some_call(chance.choice(["", "", "x", "y"])) for _ in range(n)] for n in sizes]
        spare = chance.randrange(4) if mode == "subsequence" else chance.choice([0, 0, 0, 1, -1])
        actual = [some_call("xy") for _ in range(sum(sizes) + spare)]
        equivalent = chance.choice([{}, {"a": ["b"]}])
        score = trajectory(actual, steps, mode=mode, equivalent=equivalent)
        assert score.passed == brute_force(actual, steps, mode, equivalent), seed
        assert bool(score.tags) == (score.passed and not brute_force(actual, steps, mode, {})), seed
        lines = score.evidence["alignment"]
        assert [line["actual"] for line in lines if line["actual"]] == actual
        assert sum(line["expected"] is not None for line in lines) == sum(sizes)
        outcomes.append(score.passed)
    assert 100 < sum(outcomes) < 1400


def test_a_miss_keeps_as_many_pairs_in_order_as_it_can():
    for seed in range(500):
        chance = random.Random(seed)
        fits = [set(chance.choices(range(7), k=2)) for _ in range(chance.randint(1, 7))]
        longest = [0] * 8
        for accepted in fits:
            above = longest[:]
            for j in range(7):
                longest[j + 1] = max(above[j + 1], longest[j], above[j] + (j in accepted))
        steps = [range(n, n + 1) for n in range(len(fits))]
        assert len(closest_pairs(fits, steps, 7)) == longest[-1], seed


@pytest.mark.parametrize(
    "logged",
    [
        {"type": "tool", "name": "issue_refund", "arguments": {"id": 1}},
        {"role": "assistant", "name": "issue_refund", "arguments": {"id": 1}},
        {"role": "assistant", "toolCalls": [{"toolName": "issue_refund", "args": {"id": 1}}]},
    ],
)
def test_a_forbidden_call_is_seen_in_an_applications_own_log(logged):
    assert not trajectory([logged], [], mode="subsequence", forbidden=["issue_refund"])


@pytest.mark.parametrize("spell", [list, json.dumps, repr])
def test_deepeval_expected_tools_are_read(spell):
    notes = {"description": "Finds it", "reasoning": "It is needed", "output": ["ok"]}
    tools = [
        {"name": "find", "input_parameters": {"id": 1}, **notes},
        {"name": "refund", "input_parameters": None, **notes},
    ]
    assert trajectory([call("find", id=1), call("refund", id=1)], spell(tools))
    assert trajectory(tools, spell(tools))
    assert trajectory([call("find", id=2), "refund"], spell(tools)).reason == "wrong argument id"


ONLY_SUITE = """
@pytest.mark.golden([{{"id": str(n), "input": row}} for n, row in enumerate({rows})])
def test_{name}(case):
    assert trajectory(*case.input, **{options})
"""


def test_a_suite_whose_trajectories_could_not_fail_is_red(project):
    wrong, none = (["delete_account"], ["issue_refund"]), (["lookup"], [])
    right, unasked = (["issue_refund"], ["issue_refund"]), (["issue_refund"], [])
    suites = {
        "red_mistyped": ([wrong], {"only": ["issue_refnd"]}),
        "red_beside_an_empty_row": ([wrong, none], {"only": ["refund"]}),
        "red_with_only_empty_rows": ([unasked, none], {"only": ["issue_refnd"]}),
        "red_any_calls_allowed": ([none], {"mode": "subsequence"}),
        "green_never_called": ([none], {"only": ["issue_refund"]}),
        "green_in_one_row": ([right, (["a"], ["b"])], {"only": ["issue_refund"]}),
        "green_forbidden": ([none], {"mode": "subsequence", "forbidden": ["issue_refund"]}),
    }
    project.test(
        "".join(ONLY_SUITE.format(name=n, rows=r, options=o) for n, (r, o) in suites.items())
    )
    run = project.replay()
    red = {problem["test"].partition("::test_")[2] for problem in run.record["gate"]["problems"]}
    assert (run.code, red) == (1, {name for name in suites if name.startswith("red")})
    assert 'did you mean "issue_refund"?' in run.out


def test_a_name_in_only_that_no_row_expected_or_called_is_noted(project):
    rows = [(["lookup"], ["lookup", "issue_refund"]), (["search"], ["find"]), ([], [])]
    only = ["lookup", "find", "issue_refnd", "cancel"]
    options = {"only": only, "equivalent": {"find": ["search"]}}
    project.test(ONLY_SUITE.format(name="agent", rows=rows, options=options))
    run = project.replay()
    mistyped, unused = run.record["notes"]
    assert (run.code, mistyped in run.out) == (0, True)
    assert mistyped.endswith('which no row expected or called; did you mean "issue_refund"?')
    assert unused.startswith('agent: only= lists "cancel"')
    assert "only=" not in project.replay("-k", "2").out
