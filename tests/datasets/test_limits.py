from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from pytest_supportbot_evals.core.errors import DatasetError
from pytest_supportbot_evals.datasets.load import load_cases

NESTED = {"a.jsonl": '{"input": %s}', "a.csv": "input\n%s", "a.yaml": "cases:\n- input: %s"}


def test_a_file_past_256_mb(refusal, tmp_path):
    with (tmp_path / "a.jsonl").open("wb") as file:
        file.truncate(256 * 1024 * 1024 + 1)
    assert "larger than the limit of 256 MB" in refusal("a.jsonl", None)


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("a.csv", "input\n", "a\n"), ("a.jsonl", "", "{}\n"), ("a.yaml", "", "- a\n")],
)
def test_more_than_250_000_rows(refusal, name, head, row):
    assert "limit of 250,000 rows" in refusal(name, head + row * 250_001)


def test_too_many_rows_in_a_workbook(load, refusal, rewrite_sheet):
    load("a.xlsx", {"Rows": [["input"], ["a"]]})
    rewrite_sheet("a.xlsx", rb"(?=</sheetData>)", b"<row><c><v>1</v></c></row>" * 300_000)
    assert "limit of 250,000 rows" in refusal("a.xlsx", None)


@pytest.mark.parametrize("name", NESTED)
def test_nesting_stops_at_100(load, refusal, name):
    [case] = load(name, NESTED[name] % ("[" * 100 + "]" * 100))
    assert str(case.copy().input).count("[") == 100
    for depth in (101, 100_000):
        assert "limit of 100" in refusal(name, NESTED[name] % ("[" * depth + "]" * depth))


def test_an_inline_row_that_holds_itself():
    row = {"input": []}
    row["input"] += [row, row]
    with pytest.raises(DatasetError, match="limit of 100"):
        load_cases([row], name="rows")


def aliases(levels, width):
    lines = [f"  a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * width)}]\n" for n in range(levels)]
    return "- input: &a0 text\n" + "".join(lines)


def test_yaml_aliases_cannot_get_round_the_limits(refusal):
    assert "expands to more than the limit of 256 MB" in refusal("a.yaml", aliases(12, 9))
    assert "limit of 100" in refusal("a.yaml", aliases(150, 1))


def test_compression_cannot_get_round_the_limits(load, refusal, tmp_path):
    load("a.xlsx", {"Rows": [["input"], ["a"]]})
    with (
        ZipFile(tmp_path / "a.xlsx", "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(257):
            member.write(bytes(1024 * 1024))
    assert "expands to more than the limit of 256 MB" in refusal("a.xlsx", None)


def test_short_lines_under_a_vast_header_cannot_get_round_the_limit(refusal, monkeypatch):
    monkeypatch.setattr("pytest_supportbot_evals.datasets.rows.MAX_BYTES", 1_000_000)
    header = ",".join(["input", *map(str, range(1000))])
    assert "expands to more" in refusal("a.csv", header + "\na" * 1000)
