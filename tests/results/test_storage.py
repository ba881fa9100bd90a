import json
from pathlib import Path

import pytest

from pytest_supportbot_evals.core.errors import StoredFileError
from pytest_supportbot_evals.reports.markdown import render_markdown
from pytest_supportbot_evals.reports.page import render_page
from pytest_supportbot_evals.results.storage import load_record, save_record
from tests.support.records import case, cases, record

GOOD = record(cases("PM"))


def test_a_record_comes_back_as_it_was_saved(tmp_path):
    saved = record([case("환불", output={"text": "a\n\u2028\ud800\x00", "n": 10**30})])
    save_record(saved, tmp_path / "new" / "run.json")
    assert load_record(tmp_path / "new" / "run.json") == saved


def test_a_record_of_format_1_still_opens():
    old = load_record(Path(__file__).with_name("run-format-1.json"))
    assert "26/34" in render_markdown(old)
    assert "26/34" in render_page(old)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(GOOD)[:-40], "is damaged"),
        ("", "is damaged"),
        ("[]", "not a run record"),
        ("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> main\n", "merge conflict"),
        (json.dumps(GOOD | {"format": 99}), "newer than this release"),
        (json.dumps(GOOD | {"mode": "fast"}), "mode: Input should be"),
        (json.dumps(GOOD | {"cases": GOOD["cases"][:1]}), "do not add up"),
        (json.dumps(GOOD | {"spent": float("nan")}), "spent: Input should be a finite number"),
    ],
    ids=range(8),
)
def test_an_unusable_record_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(StoredFileError, match=rf"run\.json .*{cause}"):
        load_record(tmp_path / "run.json")
