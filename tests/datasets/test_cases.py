import random
import re
import threading
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from pytest_supportbot_evals.core.errors import DatasetError
from pytest_supportbot_evals.datasets.load import load_cases


def inline(rows, **options):
    return load_cases(rows, name="the rows", **options)


def test_a_case_gives_its_columns():
    [case] = inline([{"id": 7, "Input": "hi", "Order ID": "4471", "tags": "Angry; VIP,angry"}])
    assert (case.id, case.input, case.expected, case.line) == ("7", "hi", None, None)
    assert case.tags == ("angry", "vip")
    assert case["order_id"] == case["Order ID"] == case.get("order-id") == "4471"
    assert "order id" in case
    assert case.get("absent", 3) == 3
    with pytest.raises(KeyError, match=r"no column `absent`.*id, input, order_id, tags"):
        case["absent"]


@pytest.mark.parametrize("tags", ['"[""A"", ""b""]"', '"a，b"', "[a;b]", '"a\nB"'])
def test_tags_in_a_cell(load, tags):
    assert load("a.csv", f"input,tags\nhi,{tags}\n")[0].tags == ("a", "b")


def test_a_copy_is_independent():
    lock = threading.Lock()
    [case] = inline([{"input": [{"content": "hi"}], "seen": {1}, "lock": lock}])
    copy = case.copy()
    copy.input[0]["content"] = "changed"
    copy["seen"].add(2)
    assert (case.input, case["seen"]) == ([{"content": "hi"}], {1})
    assert copy["input"] is copy.input
    assert copy["lock"] is lock


def test_a_generated_id_depends_on_the_input_alone_and_hides_it():
    [before] = inline([{"input": "ann@example.com", "expected": "a"}])
    _, after = inline([{"input": "other"}, {"input": "ann@example.com", "expected": "b"}])
    assert re.fullmatch(r"row-[0-9a-f]{10}", before.id)
    assert before.id == after.id
    assert before.digest != after.digest


def test_rows_with_one_input_keep_their_ids_when_moved_or_annotated():
    rows = [{"input": "same", "expected": label} for label in "abcde"]
    ids = {case.expected: case.id for case in inline(rows)}
    assert len(set(ids.values())) == 5
    for seed in range(5):
        moved = [{**row, "note": seed} for row in random.Random(seed).sample(rows, 5)]
        assert {case.expected: case.id for case in inline(moved)} == ids


def test_a_generated_id_avoids_a_given_one():
    [alone] = inline([{"input": "hi"}])
    cases = inline([{"input": "hi"}, {"input": "hi"}, {"id": alone.id, "input": "other"}])
    assert len({case.id for case in cases}) == 3


def test_the_digest_ignores_format_column_order_and_blank_cells(load):
    [table] = load("a.csv", "Expected,INPUT,note\nb,a,\n")
    [lines] = load("a.jsonl", '{"input": "a", "expected": "b"}')
    assert (table.id, table.digest) == (lines.id, lines.digest)


def test_a_doubled_id_names_both_lines(refusal):
    rows = '{"id": 7, "input": "a"}\n\n{"id": "7", "input": "b"}\n'
    assert "`7` is on line 1 and again on line 3" in refusal("a.jsonl", rows)


def test_nan_from_pandas_is_an_absent_value(load):
    [case] = load("a.jsonl", '{"id": NaN, "input": "a", "tags": NaN}')
    assert case.id.startswith("row-")
    assert case.tags == ()


def test_columns_map_other_headers(load, refusal):
    table = "Text,Category\nhi,praise\n"
    [case] = load("a.csv", table, columns={"input": "text", "expected": "category"})
    assert (case.input, case["text"], case.expected) == ("hi", "hi", "praise")
    message = refusal("a.csv", table, columns={"input": "text", "expected": "label"})
    assert "no column `label`. Columns found: `Text`, `Category`" in message


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (None, "a path or a list of dicts"),
        ([], "the rows: the dataset is empty"),
        ([{"input": "a"}, {"inptu": "b"}], "row 2: the row has no `input` .*`inptu`"),
        ([{"input": "a"}, "b"], "row 2: a row has named columns"),
        ([{"input": "a", "Input": "b"}], "`input` is there twice"),
        ([{"input": "a", "id": ["x"]}], "Make it text"),
        ([{"input": "a", "tags": {"critical": True}}], "list of texts"),
    ],
)
def test_bad_inline_rows(rows, message):
    with pytest.raises(DatasetError, match=message):
        inline(rows)


class Ticket(BaseModel):
    model_config = ConfigDict(extra="forbid")
    input: str
    expected: Literal["billing", "praise"]
    severity: int = 1
    days: int | None
    order: str = Field("", alias="Order No")


def test_a_schema_types_cells_and_keeps_text_as_text(load):
    table = "id,input,label,severity,days,order no\na,[1],billing,3,,007\nb,x,praise,,30,\n"
    first, second = load("a.csv", table, schema=Ticket, columns={"expected": "label"})
    assert (first.input, first.expected, first["order no"]) == ("[1]", "billing", "007")
    assert (first["severity"], first["days"]) == (3, None)
    assert (second["severity"], second["days"]) == (1, 30)


def test_a_row_that_breaks_the_schema_is_named(refusal):
    message = refusal("a.csv", "input,expected,days\na,praise,1\nb,praise,soon\n", schema=Ticket)
    assert message.startswith("a.csv, line 3: the row does not fit Ticket: `days`")
    assert "not `soon`" in message


def test_a_draft_may_be_incomplete(load):
    table = 'input,expected,days,tags\na,praise,1,\n,"[""half",,Draft\n'
    assert [case.tags for case in load("a.csv", table, schema=Ticket)] == [(), ("draft",)]


NESTED = {
    "a.jsonl": '{"vars": {"Question": "hi"}, "assert": [{"value": "x"}, {"value": "y"}]}',
    "a.json": '{"tests": [{"vars.question": "hi", "assert": [{"value": "y"}]}]}',
    "a.yaml": "tests:\n- vars: {question: hi}\n  assert: [{value: y}]",
    "a.csv": 'Title\nvars,assert\n"{""question"": ""hi""}",[{\'value\': \'y\'}]\n',
    "b.csv": "vars.question,assert[-1].value\nhi,y\n",
}


@pytest.mark.parametrize("name", NESTED)
def test_columns_take_dotted_paths(load, name):
    columns = {"input": "vars.question", "expected": "assert[-1].value"}
    [case] = load(name, NESTED[name], columns=columns)
    assert (case.input, case.expected) == ("hi", "y")


def test_a_path_that_leads_nowhere_is_named(refusal):
    rows = '{"vars": {"q": "a"}}\n{"vars": {}}'
    assert "line 2: the row has no `vars.q`" in refusal(
        "a.jsonl", rows, columns={"input": "vars.q"}
    )
    misspelt = {"input": "vars.q", "expected": "vars.anser"}
    assert "no row has a value at `vars.anser`" in refusal("a.jsonl", rows[:20], columns=misspelt)


@pytest.mark.parametrize(
    "tags",
    [
        "critical.",
        "ＣＲＩＴＩＣＡＬ",
        "#Critical!",
        "“critical”",
        "crit\u200bical",
        "a | critical",
        "a/critical",
    ],
)
def test_critical_however_it_is_typed(tags):
    [case] = load_cases([{"input": "a", "tags": tags}], name="rows")
    assert "critical" in case.tags


@pytest.mark.parametrize("tag", ["critcal", "critical billing", "сritical"])
def test_a_tag_close_to_critical_is_refused(refusal, tag):
    assert f"line 2: the tag `{tag}` is not `critical`" in refusal("a.csv", f"input,tags\na,{tag}")


def test_other_tags_are_kept_as_typed():
    tags = ("non-critical", "not critical", "critical-care", "a/b", "c++", "draft email", "v1.")
    assert load_cases([{"input": "a", "tags": tags}], name="rows")[0].tags == tags


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.yaml", "a.xlsx"])
def test_a_git_lfs_pointer_is_named(refusal, name):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
    assert "Git LFS pointer" in refusal(name, pointer)
