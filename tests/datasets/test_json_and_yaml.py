import json
import re

import pytest

A, B = '{"id": "a", "input": "x\u2028y"}', '{"id": "b", "input": ""}'


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{A}\n{B}", [1, 2]),
        (f"\ufeff{A}\r\n \r\n{B}\r\n", [1, 3]),
        (f"// note\n{A},\n{B},\n", [2, 3]),
        (f"[\n{A},\n{B},\n]", [2, 3]),
        (f'{{"meta": {{"cases": []}},\n"cases" : [\n{A},\n{B}], "v": 1}}', [3, 4]),
        (f"{A}\n{B}".replace(", ", ",\n").encode("utf-16"), [1, 3]),
    ],
)
def test_json_in_any_layout(load, name, text, lines):
    cases = load(name, text)
    assert [(case.id, case.input) for case in cases] == [("a", "x\u2028y"), ("b", "")]
    assert [case.line for case in cases] == lines


def test_a_single_row_with_a_list_is_no_wrapper(load):
    [case] = load("a.jsonl", '{"text": "a", "items": [{"text": "b"}]}', columns={"input": "text"})
    assert case.input == "a"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{A}\n{{"input": "cut', "line 2: the row is not valid JSON"),
        (f'{{"input": "open"\n{A}', "line 1: the row is not valid JSON"),
        (f"[{A},\n{B}", "never closed"),
        (f'["a"]\n{A}', "more text after the list"),
        (f'{A}\n{{"input": 1, "input": 2}}', "line 2: the key `input` is given twice"),
        (f"{A}\n<<<<<<< HEAD\n{B}", "line 2: there is an unresolved merge conflict"),
        (f'{A}\n{{"input": null}}', "line 2: the row has no `input`"),
        ('{"text": "a"}', "no column `input`. Columns found: `text`"),
        ("[]", "the dataset is empty"),
    ],
)
def test_broken_json(refusal, text, message):
    assert message in refusal("a.jsonl", text)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *(
            (text, text)
            for text in ("no", "On", "007", "0x1F", "12:30", "1_000", "2024-02-01", "=")
        ),
        ("3", 3),
        ("-2.5", -2.5),
        ("true", True),
        ("~", None),
        ("'3'", "3"),
        ("!!str true", "true"),
        ("{1: [no, 2]}", {"1": ["no", 2]}),
    ],
)
def test_yaml_types_only_what_json_would(load, written, value):
    [case] = load("a.yaml", f"- id: 1.10\n  input: a\n  expected: {written}\n")
    assert (case.id, case.expected, type(case.expected)) == ("1.10", value, type(value))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# note\n- input: a\n- input: b\n", [2, 3]),
        ("name: x\ncases:\n  - input: a\n\n  - input: b\n", [3, 5]),
        ("---\ninput: a\n---\ninput: b\n---\n", [2, 4]),
    ],
)
def test_yaml_in_any_layout(load, text, lines):
    cases = load("a.yml", text)
    assert [(case.input, case.line) for case in cases] == list(zip("ab", lines, strict=True))


def test_yaml_aliases_and_merges(load):
    _, case = load("a.yaml", "- &base {input: a, expected: [x]}\n- <<: *base\n  input: b\n")
    assert (case.input, case.expected) == ("b", ["x"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- input: a\n- input: Help: now\n", "line 2: it is not valid YAML"),
        ("- input: a\n  input: b\n", "line 2: the key `input` is given twice"),
        ("- input: !!python/name:os.getcwd ''\n", "line 1: the tag"),
        ("- input: &loop [*loop]\n", "no complete anchor"),
        ("- input: {{name}}\n", "a key is not text"),
        ("- input: a\x1b\n", "it is not valid YAML"),
        ("# nothing yet\n", "the dataset is empty"),
    ],
)
def test_broken_yaml(refusal, text, message):
    assert message in refusal("a.yaml", text)


@pytest.mark.parametrize(
    "spell", [str, lambda text: re.sub(r"_(\w)", lambda m: m[1].upper(), text)]
)
def test_an_adk_eval_set_gives_a_row_for_each_case(load, spell):
    def turn(question, answer, **steps):
        return {
            "user_content": {"role": "user", "parts": [{"text": question}]},
            "final_response": {"role": None, "parts": [{"text": answer, "function_call": None}]},
            "intermediate_data": steps,
        }

    call = {"name": "roll", "args": {"sides": 6}, "id": "c1"}
    events = [{"author": "bot", "content": {"parts": [{"function_call": call}]}}]
    listed = [
        {"eval_id": "one", "conversation": [turn("Roll", "4", tool_uses=[call])]},
        {
            "eval_id": "two",
            "conversation": [turn("Hi", "Hello"), turn("Roll", "4", invocation_events=events)],
        },
    ]
    one, two = load("a.evalset.json", spell(json.dumps({"eval_set_id": "s", "eval_cases": listed})))
    tools = [{"name": "roll", "arguments": {"sides": 6}}]
    for case in (one, two):
        assert (case.input, case.expected, case["expected_tools"]) == ("Roll", "4", tools)
    assert (one.id, [turn["content"] for turn in two["history"]]) == ("one", ["Hi", "Hello"])


def test_a_comma_before_a_closing_bracket_is_named(refusal):
    text = '{"cases": [\n{"input": "a",\n}\n]}'
    assert "a comma comes before the closing bracket on line 3" in refusal("a.json", text)
