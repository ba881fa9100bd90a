import csv
import errno
from pathlib import Path

import openpyxl
import pytest

from pytest_supportbot_evals.datasets.importing import destination
from pytest_supportbot_evals.datasets.load import load_cases

AWKWARD = [
    "=1+1",
    "+1 more",
    "- a\n- b",
    "@bot",
    "'=x",
    'say "hi", ok; \t',
    "007",
    "é 退 🙂",
    "a\x1b_x0041_ <b>&",
]
FORMATS = ["rows.jsonl", "rows.csv", "rows.tsv", "rows.xlsx"]


def log(*questions):
    return [{"question": text, "answer": text, "context": ["doc"]} for text in questions]


def cases(name):
    return load_cases(Path(name), name=name)


@pytest.mark.parametrize("name", FORMATS)
def test_rows_load_as_they_were_logged(run_import, name):
    run_import(log(*AWKWARD[:4]), out=name)
    run_import(log(*AWKWARD), out=name)
    found = [(case.input, case["output"], case["context"], case.tags) for case in cases(name)]
    assert found == [(text.strip(), text, ["doc"], ("draft",)) for text in AWKWARD]
    before = Path(name).read_bytes()
    assert "Left 9 rows unchanged" in run_import(log(*AWKWARD), out=name).stdout
    assert Path(name).read_bytes() == before


def test_no_cell_is_a_formula(run_import):
    for name in ("rows.csv", "rows.xlsx"):
        run_import(log(*AWKWARD), out=name)
    with Path("rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [
            cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))
        ]
    sheet = openpyxl.load_workbook("rows.xlsx").active
    assert (sheet["B2"].value, sheet["B2"].data_type, sheet["B2"].number_format) == (
        "=1+1",
        "s",
        "@",
    )


def test_a_draft_becomes_a_test_case_when_its_tag_is_removed(run_import, project):
    rows = project.path / "rows.jsonl"
    run_import(log("a", "b"), out=str(rows))
    rows.write_text(rows.read_text().replace('"tags": ["draft"]', '"expected": "A"', 1))
    project.write(
        "test_it.py",
        "import pytest\n@pytest.mark.golden('rows.jsonl')\n"
        "def test_it(case):\n    assert case.input.upper() == case.expected\n",
    )
    assert [case["outcome"] for case in project.replay().record["cases"]] == ["pass", "skipped"]


def test_an_edited_row_and_a_row_typed_by_hand_are_not_added_again(run_import):
    run_import(log("helo"))
    edited = Path("rows.jsonl").read_text().replace("helo", "Hello") + '// mine\n{"Input": "bye"}'
    Path("rows.jsonl").write_text(edited)
    run_import(log("helo", "bye", "new"))
    assert Path("rows.jsonl").read_text().startswith(edited)
    assert [case.input for case in cases("rows.jsonl")] == ["Hello", "bye", "new"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rows_follow_the_layout_that_a_colleague_saved(run_import, encoding):
    saved = "Golden set\r\n\r\nNotes;Tags;Input;Expected;ID\r\nmine;;é;007;one".encode(encoding)
    Path("rows.csv").write_bytes(saved)
    said = run_import(log("é", "a;b"), out="rows.csv").stdout
    assert Path("rows.csv").read_bytes().startswith(saved)
    found = [(case.input, case.expected, case.tags) for case in cases("rows.csv")]
    assert found == [("é", "007", ()), ("a;b", "", ("draft",))]
    assert "Left out `output`, `context`" in said


def test_a_workbook_keeps_its_formulas_results_and_other_sheets(run_import, rewrite_sheet):
    run_import(log("a"), out="rows.xlsx")
    book = openpyxl.load_workbook("rows.xlsx")
    book.active["C2"], book.active["A40"].number_format = "=1+2", "0"
    book.create_sheet("Notes")["A1"] = "mine"
    book.save("rows.xlsx")
    rewrite_sheet("rows.xlsx", rb"</f><v ?/?>(</v>)?", b"</f><v>3</v>")
    run_import(log("a", "b"), out="rows.xlsx")
    assert [(c.input, c.expected, c.line) for c in cases("rows.xlsx")] == [
        ("a", "3", 2),
        ("b", "", 3),
    ]
    book = openpyxl.load_workbook("rows.xlsx")
    assert (book["Rows"]["C2"].value, book["Notes"]["A1"].value) == ("=1+2", "mine")


def test_text_too_long_for_excel_is_skipped_and_never_cut(run_import):
    assert "Skipped 1: too long" in run_import(log("a", "x" * 40_000), out="rows.xlsx").stdout
    assert [case.input for case in cases("rows.xlsx")] == ["a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.csv", "input,tags,id\ncafé,,\n".encode("cp1252"), "not UTF-8"),
        ("rows.csv", b"input,expected\na,b\n", "no column `tags`, `id`"),
        ("rows.jsonl", b'[{"input": "a"}]', "cannot be added to a file of this layout"),
        ("rows.jsonl", b'<<<<<<< HEAD\n{"input": "a"}', "merge conflict"),
        ("rows.xlsx", b"not a workbook", "cannot be read as an xlsx"),
        ("rows.yaml", b"- input: a", "can be written as .jsonl"),
    ],
)
def test_a_file_that_cannot_take_rows_is_left_as_it_was(run_import, name, content, message):
    Path(name).write_bytes(content)
    assert message in run_import(log("new"), out=name).stderr
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize("name", FORMATS)
def test_a_write_that_fails_half_way_changes_nothing(run_import, monkeypatch, name):
    def one_row_then_no_space(self, rows):
        yield next(iter(rows))
        raise OSError(errno.ENOSPC, "No space left on device")

    run_import(log("a"), out=name)
    before = Path(name).read_bytes()
    monkeypatch.setattr(destination.Destination, "within_limit", one_row_then_no_space)
    assert "No space left" in run_import(log("b", "c"), out=name).stderr
    assert Path(name).read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["log.json", name]


def test_more_rows_than_a_dataset_holds_are_refused(run_import, monkeypatch):
    monkeypatch.setattr(destination, "MAX_ROWS", 2)
    assert "--limit" in run_import(log("a", "b", "c")).stderr
    assert not Path("rows.jsonl").exists()


def test_the_log_is_never_the_destination(run_import):
    assert "is one of the inputs" in run_import(log("a"), name="a.jsonl", out="a.jsonl").stderr
