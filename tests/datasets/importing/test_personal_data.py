import json
import re
from pathlib import Path

import pytest

PERSONAL = [
    *("jane.o'neil+shop@mail.corp.co.uk", "josé@correo.es", "jane%40corp.com"),
    *("+44 20 7946 0958", "+14155552671", "(415) 555-2671", "415.555.2671", "1-800-555-2671"),
    *("020 7946 0958", "06 12 34 56 78", "0049 30 901820", "+49 (0)30 901820", "07911123456"),
    *("4111 1111 1111 1111", "5500-0055-5555-5559", "378282246310005", "3782 822463 10005"),
]
HARMLESS = [
    *("order 4155552671", "order #A-10293847", "2026-01-02 10:30:00", "01.02.2026 10:30", "v1.2.3"),
    *("$1,234,567.89", "192.168.100.200", "4111 1111 1111 1112", "1767225600000", "0.0123456789"),
    *("550e8400-e29b-41d4-a716-446655440000", "@support", "2026-04-30 14:51:26.764317537 +0200"),
    *("ORD-2026-000123", "call 2026-01-02", "react@18.2.0"),
]


def test_personal_values_get_stand_ins_in_every_column(imported):
    def record(n, value):
        text = f"{n}) It is {value}. Thanks"
        calls = [{"name": "save", "arguments": {"note": json.dumps([f"x\n{value}"])}}]
        return {"question": text, "answer": text, "context": [text], "tool_calls": calls}

    rows = imported([record(n, value) for n, value in enumerate(PERSONAL)])
    for value, row in zip(PERSONAL, rows, strict=True):
        stand_in = re.fullmatch(r"\d+\) It is (.+)\. Thanks", row["input"])[1]
        assert stand_in != value
        assert row["output"] == row["context"][0] == row["input"]
        assert json.loads(row["tool_calls"][0]["arguments"]["note"]) == [f"x\n{stand_in}"]


def test_an_escaped_address_is_replaced_whole(imported):
    [row] = imported([{"question": "Send " + json.dumps("josé.ruiz@corp.com")}])
    assert re.fullmatch(r'Send "person\d+@example.com"', row["input"])


def test_other_numbers_are_left_alone(imported):
    assert [row["input"] for row in imported([{"question": t} for t in HARMLESS])] == HARMLESS


def test_bare_digits_are_a_phone_number_where_the_row_says_so(imported):
    calls = [{"name": "sms", "arguments": {"phone_number": 4155552671, "card": 4111111111111111}}]
    rows = imported(
        [{"question": "4155552671", "tool_calls": calls}, {"question": "call me at 5552671"}]
    )
    assert not re.search("2671|4111", json.dumps(rows))
    assert rows[0]["input"] == str(rows[0]["tool_calls"][0]["arguments"]["phone_number"])


def test_a_stand_in_is_still_valid_and_two_values_stay_two(imported):
    [row] = imported([{"question": "a@corp.com b@corp.com 4111-1111-1111-1111"}])
    first, second, card = row["input"].split()
    assert first != second
    assert first.endswith("@example.com")
    digits = [int(digit) for digit in card.replace("-", "")]
    assert (sum(digits[1::2]) + sum(2 * d % 10 + d // 5 for d in digits[::2])) % 10 == 0


def test_the_command_says_what_it_replaced_and_what_it_cannot_find(run_import, imported):
    log = [{"question": "a@corp.com or b@corp.com or +14155552671", "answer": "a@corp.com"}]
    said = run_import(log).stdout
    assert "Replaced 2 e-mail addresses, 1 phone number." in said
    assert "Names and street addresses are not detected" in said
    assert imported(log, "--keep-personal")[0]["output"] == "a@corp.com"


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("pytest.ini", "[pytest]\neval_redact =\n  Jane Doe\n  ACC-\\d+%?\n"),
        ("setup.cfg", "[tool:pytest]\neval_redact = Jane Doe|ACC-\\d+\n"),
        ("pyproject.toml", "[tool.pytest.ini_options]\neval_redact = '''\nJane Doe\nACC-\\d+'''"),
        ("pyproject.toml", "[tool.pytest]\neval_redact = ['Jane Doe', 'ACC-\\d+']"),
        ("evals/pytest.toml", "[pytest]\neval_redact = ['Jane Doe', 'ACC-\\d+']"),
    ],
)
def test_the_project_s_patterns_and_keys_are_taken_out(run_import, monkeypatch, name, config):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-abcdefgh12345678")
    Path("evals/data").mkdir(parents=True)
    Path("evals/pyproject.toml").write_text("[project]\nname = 'other'")
    Path(name).write_text(config)
    log = [{"question": "Jane Doe, ACC-991", "answer": "Use sk-abcdefgh12345678"}]
    result = run_import(log, "--keep-personal", out="evals/data/rows.jsonl")
    assert "eval_redact" in result.stdout
    assert not re.search("Jane|ACC-991|abcdefgh", Path("evals/data/rows.jsonl").read_text())


def test_a_configuration_that_cannot_be_read_stops_the_import(run_import):
    Path("pyproject.toml").write_text("[tool.pytest\n")
    assert "pyproject.toml cannot be read" in run_import([{"question": "a"}]).stderr
    assert not Path("rows.jsonl").exists()
