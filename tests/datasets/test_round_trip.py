"""Any dataset that is written and read back is equal."""

import csv
import io
import json
import random

import pytest
import yaml

PIECES = [*"ab ,;\t|\"'\n#:-\\{}[]é退🙂", "007", "no", "3", "1e3", "null", "input", ', "', "\u2028"]


def text(chance):
    while True:
        found = "".join(chance.choices(PIECES, k=chance.randint(1, 6)))
        if found.strip() and found.strip()[0] not in "[{":
            return found


def value(chance, depth=0):
    kind = chance.randrange(3 if depth == 0 else 4 if depth < 3 else 1)
    if kind == 0:
        return text(chance)
    if kind == 3:
        return chance.choice([None, True, 0, -7, 2.5, ""])
    items = [value(chance, depth + 1) for _ in range(chance.randrange(3))]
    return items if kind == 1 else {text(chance): item for item in items}


def grid(rows):
    def cell(item):
        return item if isinstance(item, str) else json.dumps(item)

    return [list(rows[0]), *([cell(item) for item in row.values()] for row in rows)]


def delimited(rows, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(grid(rows))
    return out.getvalue()


WRITERS = {
    "a.jsonl": lambda rows: "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "a.json": lambda rows: json.dumps(rows, indent=2),
    "a.yaml": lambda rows: yaml.safe_dump(rows, allow_unicode=True),
    "commas.csv": lambda rows: delimited(rows, ","),
    "semicolons.csv": lambda rows: delimited(rows, ";"),
    "a.tsv": lambda rows: delimited(rows, "\t"),
    "a.xlsx": lambda rows: {"Rows": grid(rows)},
}


@pytest.mark.parametrize("name", WRITERS)
def test_written_and_read_back(load, name):
    for seed in range(30 if name == "a.xlsx" else 200):
        chance = random.Random(seed)
        columns = ["input", *chance.sample(["expected", "note", "context"], chance.randrange(4))]
        chance.shuffle(columns)
        rows = [{key: value(chance) for key in columns} for _ in range(chance.randint(1, 6))]
        cases = load(name, WRITERS[name](rows))
        assert [{key: case[key] for key in case} for case in cases] == rows, seed
