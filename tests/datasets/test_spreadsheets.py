import datetime

import openpyxl
import pytest

from pytest_supportbot_evals.core.errors import DatasetError
from pytest_supportbot_evals.datasets.table import read_table

CLEAN = 'id,input,expected\n환불-1,"Hello, wörld",3\n退款,"two\nlines",billing\n'
ROWS = [("환불-1", "Hello, wörld", "3"), ("退款", "two\nlines", "billing")]
SEMICOLONS = 'id;input;expected\n환불-1;Hello, wörld;3\n退款;"two\nlines";billing\n'
SAVED_AS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "excel unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "header case": CLEAN.replace("id,input,expected", "ID ,Input\xa0,EXPECTED"),
    "title": "Golden set, March\n,,\n" + CLEAN,
    "title that is a column name": "Input\n" + CLEAN,
    "blank rows": CLEAN.replace("3\n", "3\n\n  \n,,\n") + ",,\n\n",
    "blank columns": ";"
    + SEMICOLONS.replace(";", ";;").replace("\n환", "\n;환").replace("\n退", "\n;退"),
    "spaces": 'id, input, expected\n환불-1, "Hello, wörld", 3\n退款, "two\nlines", billing',
    "spaces in rows only": CLEAN.replace(',"', ', "'),
    "two files joined": CLEAN.replace("3\n", "3\nid,input,expected\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


def contents(cases):
    return [(case.id, case.input, case.expected) for case in cases]


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(load, how):
    assert contents(load("a.CSV", SAVED_AS[how])) == ROWS


def test_a_line_number_is_where_the_row_starts(load):
    cases = load("a.csv", 'Title\n\ninput\n"a\nb"\n\nc\n')
    assert [case.line for case in cases] == [4, 7]


@pytest.mark.parametrize("cell", ["007", "3", "true", "null", "NA", " x ", "[URGENT] hi", "{x}"])
def test_cells_stay_text(load, cell):
    assert contents(load("a.csv", f"id,input,expected\na,{cell},{cell}\n")) == [("a", cell, cell)]


def test_a_cell_may_hold_json(load):
    [case] = load("a.csv", 'input,expected\n"{""a"": 1}","[""x"", [""y""]]"\n')
    assert (case.input, case.expected) == ({"a": 1}, ["x", ["y"]])


def test_a_long_cell_is_whole(load):
    assert len(load("a.csv", "id,input\na," + "x" * 300_000)[0].input) == 300_000


def test_one_column_needs_no_quotes(load):
    assert [case.input for case in load("a.csv", "input\na, b; c\nd\n")] == ["a, b; c", "d"]


def test_tsv_without_quoting(load):
    [case] = load("a.tsv", 'input\texpected\n"Broken" again\tx\n')
    assert case.input == '"Broken" again'


def test_trailing_optional_cells_may_be_left_off(load):
    assert load("a.csv", "input,expected,note\na,b\n")[0]["note"] == ""


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,input,expected\na,Hello, world,x\n", "line 2: the header has 3 cells and this line"),
        ("id,input,expected\na,two\nlines,x\n", "line 2: the header has 3 cells and this line"),
        ('id,input\na,b\nc,"open\nd,e\n', "line 3: a quote that opens a cell"),
        ("Title\n\ntext;label\na, b;c\n", "no column `input`. Columns found: `text`, `label`"),
        ("input,expected,Expected\na,b,c\n", "line 1: the column `expected` is there twice"),
        ("id,input,n\na,b,1\nTotal,,1\n", "line 3: the row has no `input`"),
        ("a,b,c\nid,input,expected\nd,e,f\n", "line 1: this looks like a row"),
        ("input,expected\na,{“a”: 1}\n", "line 2: `expected` looks like JSON"),
        ("input,tags\na,['critical\n", "line 2: `tags` looks like JSON"),
        ("input\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", "line 2: there is an unresolved merge"),
        ("id,input\na,b\nc,café\n".encode("cp1252"), "line 3: the text is not UTF-8"),
        ("id,input\n", "the dataset is empty"),
        ("\n\n", "the dataset is empty"),
        ("", "the dataset is empty"),
        (None, "cannot be read"),
    ],
)
def test_a_broken_table_names_the_file_line_and_cause(refusal, table, message):
    found = refusal("a.csv", table)
    assert found.startswith("a.csv")
    assert message in found


def test_an_unknown_kind_of_file_lists_the_known_ones(refusal):
    assert ".csv, .tsv, .xlsx" in refusal("a.xls", "x")


def test_a_workbook_reads_like_its_csv(load):
    table = [["Golden set"], [], [None, "ID", "Input ", "Expected"], [None, *ROWS[0][:2], 3], []]
    table += [[None, "退款", "two_x000D_\nlines", "billing", "a note in the margin"]]
    cases = load("a.xlsx", {"Notes": [["Read me", "first"]], "Rows": table})
    assert contents(cases) == ROWS
    assert [case.line for case in cases] == [4, 6]


def test_workbook_values_become_the_text_that_was_typed(load, tmp_path):
    values = [3.0, 0.1 + 0.2, True, datetime.date(2024, 2, 1), datetime.datetime(2024, 2, 1, 9), 7]
    book = openpyxl.Workbook()
    for value in ["input", *values]:
        book.active.append([value])
    book.active["A7"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    texts = ["3", "0.3", "true", "2024-02-01", "2024-02-01 09:00:00", "007"]
    assert [case.input for case in load("a.xlsx", None)] == texts


def test_two_sheets_of_rows_are_ambiguous_until_one_is_hidden(load, refusal, tmp_path):
    sheets = {"Old": [["input"], ["a"]], "New": [["input", "expected"], ["b", "c"]]}
    assert "`Old`, `New` all hold rows" in refusal("a.xlsx", sheets)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert [case.input for case in load("a.xlsx", None)] == ["b"]


def test_a_formula_gives_its_saved_result(load, refusal, rewrite_sheet):
    sheets = {"Rows": [["input", "expected"], ["a", "=1+2"]]}
    assert "row 2: cell B2 is a formula with no saved result" in refusal("a.xlsx", sheets)
    rewrite_sheet("a.xlsx", rb"</f><v ?/?>(</v>)?", b"</f><v>3</v>")
    assert load("a.xlsx", None)[0].expected == "3"


def test_rows_outside_the_declared_range_are_read(load, rewrite_sheet):
    load("a.xlsx", {"Rows": [["input"], ["a"], ["b"]]})
    rewrite_sheet("a.xlsx", rb'ref="A1:A3"', b'ref="A1:A2"')
    assert len(load("a.xlsx", None)) == 2


def test_a_file_that_is_no_workbook(refusal):
    assert "cannot be read as an xlsx workbook" in refusal("a.xlsx", CLEAN)


def table(tmp_path, text):
    (tmp_path / "runs.csv").write_text(text, encoding="utf-8")
    return read_table(tmp_path / "runs.csv", ["run_id", "n"])


def test_read_table_takes_any_columns(tmp_path):
    [row] = table(tmp_path, 'Export\n\nRun ID;N;arguments\n a ;2;"{""x"": 1}"\n')
    assert row == {"run_id": "a", "n": "2", "arguments": '{"x": 1}'}
    assert (row["Run ID"], row.line) == ("a", 4)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["12,5", "1.234,5", "1\xa0234,5", "1.234"], [12.5, 1234.5, 1234.5, 1234]),
        (["12.5", "1,234.5", "1,234", "1.234"], [12.5, 1234.5, 1234, 1.234]),
        (["1E3", "７", "−2", "0,125"], [1000, 7, -2, 0.125]),
    ],
)
def test_numbers_follow_the_table_s_locale(tmp_path, cells, numbers):
    rows = table(tmp_path, "run_id;n\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert [row.number("n") for row in rows] == numbers


@pytest.mark.parametrize("cell", ["1,234", "NaN", "inf", "1e999", "", "about 3", "1.2.3", "e5"])
def test_a_doubtful_number_is_refused(tmp_path, cell):
    [row] = table(tmp_path, f"run_id;n\na;{cell}\n")
    with pytest.raises(DatasetError, match=r"runs\.csv, line 2: `n` is"):
        row.number("n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rows.tsv", 'id\tinput\texpected\n1\t"Help\ta\n2\thi\tb\n3\tthe 55"\tc\n'),
        ("rows.csv", "id,input,expected,\n1,hello, world,b\n"),
    ],
)
def test_a_line_that_parses_but_not_as_it_was_meant_is_refused(refusal, name, text):
    assert "line 2" in refusal(name, text)


def column(*cells):
    return "input,calls\n" + "".join('a,"{}"\n'.format(c.replace('"', '""')) for c in cells)


def test_lists_and_dicts_that_pandas_wrote_are_all_read(load):
    values = [[], [1, -2.5], ["it's", 'a "b"', ""], {"a": None, "b": [True]}]
    cases = load("a.csv", column(*map(str, values), "[nan, np.float64(0.5), (1, 2)]"))
    assert [case["calls"] for case in cases] == [*values, [None, 0.5, [1, 2]]]


@pytest.mark.parametrize(
    "cell", ["['a' 'b']", "[1 2 3]", "[Timestamp('2026-01-02')]", "{'a', 'b'}"]
)
def test_a_list_that_cannot_be_read_among_others_is_refused(refusal, cell):
    assert "line 3: `calls` looks like JSON" in refusal("a.csv", column("['a']", cell))


def test_an_apostrophe_is_content_in_a_row_that_was_not_imported(load):
    assert load("a.csv", "id,input\na,'-' is a dash")[0].input == "'-' is a dash"
