import gzip
import json
import tracemalloc
from pathlib import Path

import pytest

from pytest_supportbot_evals.cli import importing
from pytest_supportbot_evals.datasets.importing import records

USER, SYSTEM = {"role": "user", "content": "Hi"}, {"role": "system", "content": "Be kind."}
BOT = {"role": "assistant", "content": "Hello"}
PAIR = [{"input": "Hi", "output": "Hello"}]
CALL = {"name": "find", "arguments": {"n": 7}}
FUNCTION = {"id": "c", "type": "function", "function": {"name": "find", "arguments": '{"n": 7}'}}


def lines(count):
    return [{"question": f"q{n}", "answer": f"a{n}"} for n in range(count)]


@pytest.mark.parametrize(
    "record",
    [
        {"level": "INFO", "message": "chat done", "userMessage": "Hi", "reply": "Hello"},
        {"message": "Hi", "response": {"text": "Hello"}},
        {"conversation": "c-7", "message": "Hi", "reply": "Hello"},
        {"input": {"role": "admin", "question": "Hi"}, "output": "Hello"},
        {"messages": [SYSTEM, USER, BOT]},
        [SYSTEM, USER, BOT],
        {"trace_id": "t", "messages": [SYSTEM, USER], "response": {"choices": [{"message": BOT}]}},
        {"request": json.dumps({"messages": [USER]}), "response": json.dumps(BOT)},
        {"request": {"input": "Hi"}, "response": {"output": [{"type": "reasoning"}, BOT]}},
        {"request": {"messages": [USER]}, "response": {"output": {"message": BOT}}},
        {
            "request": {"contents": [{"parts": [{"text": "Hi"}]}]},
            "response": {
                "candidates": [
                    {"content": {"parts": [{"text": "Hm", "thought": True}, {"text": "Hello"}]}}
                ]
            },
        },
        {"logs": [{"prompt": "Hi", "completion": "Hello"}], "next": None},
    ],
)
def test_common_logs_need_no_paths(imported, record):
    assert imported([record]) == PAIR


def test_an_empty_answer_is_not_taken_for_a_structured_one(imported):
    (row,) = imported([{"message": "Hi", "response": {"text": ""}}])
    assert not row.get("output")


def test_an_agent_s_calls_to_the_model_become_one_row(imported):
    asks = {"role": "assistant", "content": "Let me see.", "tool_calls": [FUNCTION]}
    log = [
        {"messages": [USER], "response": {"choices": [{"message": asks}]}},
        {
            "messages": [USER, asks, {"role": "tool", "content": "ok"}],
            "response": {"choices": [{"message": BOT}]},
        },
    ]
    for order in (log, log[::-1]):
        assert imported(order) == [PAIR[0] | {"tool_calls": [CALL]}]


def test_a_tool_result_sent_as_the_user_is_not_the_question(imported):
    asks = {
        "role": "assistant",
        "content": [{"type": "tool_use", "name": "find", "input": {"n": 7}}],
    }
    result = {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]}
    assert imported([{"messages": [USER, asks, result, BOT]}]) == [PAIR[0] | {"tool_calls": [CALL]}]


def test_paths_name_the_input_and_the_output(imported):
    record = {"req": {"turns": [{"t": "old"}, {"t": "Hi"}]}, "res.body": '{"out": ["Hello"]}'}
    assert imported([record], "--input req.turns[-1].t --output res.body.out[0]") == PAIR
    assert imported([{"a": [SYSTEM, USER], "b": BOT}], "--input a --output b") == PAIR


def test_structured_values_are_kept(imported):
    row = {"input": {"plan": "pro", "days": 3}, "output": {"refund": False}}
    assert imported([row]) == imported([row], "--input input --output output") == [row]


@pytest.mark.parametrize("options", ["--input qestion", "--output anser"])
def test_a_path_that_no_record_has_lists_the_keys(run_import, options):
    result = run_import(lines(2), options)
    assert result.exit_code == 2
    assert f"at `{options.split()[1]}`. The first record has the keys `question`" in result.stderr
    assert not Path("rows.jsonl").exists()


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ('{"level": "INFO", "message": "started"}', "Looked for JSON or JSON Lines with OpenTel"),
        ("question,answer\nHi,Hello\n", "It holds no JSON object"),
        ("", "nothing to import"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe", "nothing to import"),
        (json.dumps(lines(3), indent=2)[:-30], "line 1: the JSON that starts here is damaged"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(run_import, log, message):
    result = run_import(log)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_what_is_skipped_is_counted_by_reason(run_import):
    log = b'{"question": "cut\n{"level": "INFO"}\n2026-01-02 INFO {"question": "a"}\n'
    log += b'{"question": "a "}\n{"question": "caf\xe9"}\nTraceback\n{"question": "b"}\n{"quest'
    assert run_import(log).stdout.splitlines()[:6] == [
        "Read log.json (plain log): 3 inputs.",
        "Skipped 3: not JSON (first at log.json, line 1).",
        "Skipped 1: no user message (first at log.json, line 2).",
        "Skipped 1: not UTF-8 (first at log.json, line 5).",
        "Merged 1 repeated input.",
        "Added 2 draft rows to rows.jsonl (2 with no answer in the log).",
    ]


@pytest.mark.parametrize("chunk", [3, 50, records.CHUNK])
def test_a_log_reads_the_same_however_it_was_saved(imported, monkeypatch, chunk):
    monkeypatch.setattr(records, "CHUNK", chunk)
    log = [*lines(5), {"question": 'ünï\n"[{', "answer": "}]"}]
    rows = [{"input": each["question"], "output": each["answer"]} for each in log]
    text = "\r\n".join(json.dumps(each, ensure_ascii=False) for each in log)
    joined = "".join(json.dumps(each, indent=2) for each in log)
    for saved in (
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        json.dumps(log),
        json.dumps(log, indent=2),
        joined,
    ):
        assert imported(saved) == rows
    assert imported(gzip.compress(text.encode()), name="log.jsonl.gz") == rows


def test_a_sample_is_stable_and_grows_with_its_limit(imported, run_import):
    def sample(log, limit):
        return {row["input"] for row in imported(log, f"--limit {limit}")}

    five = sample(lines(60), 5)
    assert five == sample(lines(60)[::-1] * 2, 5) < sample(lines(60), 9)
    assert five != {f"q{n}" for n in range(5)}
    assert len(five) == 5
    assert "No new rows" in run_import(lines(60), "--limit 9").stdout


def test_a_long_log_shows_progress_and_is_not_held_in_memory(run_import, monkeypatch):
    monkeypatch.setattr(importing, "LONG_READ", 2**20)
    log = [
        {"id": n, "run_type": "chain", "inputs": f"q{n}", "outputs": "x" * 20_000}
        for n in range(1, 500)
    ]
    log = json.dumps(log).encode()
    tracemalloc.start()
    result = run_import(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "Reading: 50%" in result.stderr
    assert "Added 499 draft rows" in result.stdout
    assert peak < len(log) / 3


def test_inputs_that_read_the_same_are_merged(imported):
    spellings = ["un café", " un\xa0cafe\u0301\n", "un\r\ncafé"]
    assert [row["input"] for row in imported([{"input": s} for s in spellings])] == ["un café"]


def test_the_guide_shows_what_the_command_prints_and_writes(run_import):
    guide = (Path(__file__).parents[3] / "docs/guides/from-logs.md").read_text("utf-8")
    log = guide.partition('"chat.jsonl"\n')[2].partition("```")[0]
    assert f"{run_import(log, name='chat.jsonl', out='tickets.csv').stdout}```" in guide
    for row in Path("tickets.csv").read_text("utf-8-sig").splitlines():
        assert ",".join(row.replace('"', "").split(",")[:2]) in guide
