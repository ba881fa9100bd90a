"""What the cassette folder holds, how large it is, and what a change does to it."""

import base64
import json
import random
import shlex
import struct
import subprocess

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_supportbot_evals import use_cassette
from pytest_supportbot_evals.recording.store.cassette import Cassette
from pytest_supportbot_evals.recording.store.compact import fold_stream, unfold_stream
from pytest_supportbot_evals.recording.store.folder import CassetteFolder
from pytest_supportbot_evals.recording.store.packing import MARKERS
from tests.support.agent import PROMPT, questions
from tests.support.server import chat_stream


def changed(before, after):
    return {name for name in before | after if before.get(name) != after.get(name)}


def holding(files, text):
    return [name for name, content in files.items() if text.encode() in content]


def test_a_prompt_and_a_tool_list_are_in_one_file_each_and_an_edit_leaves_no_old_copy(
    project, agent
):
    project.record()
    agent.edit("prompt.txt", "Be kind.", "Be warm.")
    project.record()
    files = project.files()
    assert holding(files, "Be kind.") == []
    for text in ("Be warm.", "An order."):
        (name,) = holding(files, text)
        assert name.startswith("cassettes/_shared/prompts/")


def test_a_new_rubric_changes_only_the_judges_recordings(project, agent):
    project.record()
    before = project.files()
    agent.edit("rubric.txt", "polite", "friendly")
    project.record()
    rows = {name for name in changed(before, project.files()) if "_shared" not in name}
    assert rows == {name for name in before if name.endswith(".judge-j.json")} != set()


def test_size_grows_in_step_with_the_turns(project, agent):
    project.rows([questions(1, turns)[0] | {"id": f"turns-{turns}"} for turns in (10, 40)])
    project.record()
    short, long = (len(text) for name, text in project.files().items() if name.endswith("0.json"))
    assert long < 4.2 * short
    assert project.replay().code == 0


def test_git_folds_the_recordings_and_shows_prompts_and_baselines(project, agent):
    agent.edit("test_evals.py", '"rows.jsonl"', '"rows.jsonl", baseline=True')
    project.record("--snapshot-update")
    names = [*project.files(), *project.files("__snapshots__")]
    subprocess.run(["git", "init", "--quiet"], cwd=project.path, check=True)
    command = ["git", "check-attr", "linguist-generated", *names]
    lines = subprocess.check_output(command, cwd=project.path, text=True).splitlines()
    folded = [line.partition(":")[0] for line in lines if line.endswith("true")]
    assert folded == [name for name in names if name.startswith("cassettes/test_evals/")]


def test_prune_keeps_each_part_in_use_and_offers_what_a_renamed_suite_left(project, agent):
    project.record()
    agent.edit("test_evals.py", "test_agent", "test_renamed")
    agent.edit("prompt.txt", "Be kind.", "Be warm.")
    project.record()
    before = project.files()
    run = project.replay("--eval-prune")
    assert project.files() == before
    (offer,) = [note for note in run.record["notes"] if "test_agent is gone" in note]
    subprocess.run(shlex.split(offer.partition("run: ")[2]), cwd=project.path, check=True)
    assert "Pruned 1 shared file" in project.replay("--eval-prune", "-k", "row-0").out
    assert holding(project.files(), "Be kind.") == holding(project.files(), "test_agent") == []
    assert project.replay().counts == (3, 0, 0)


def test_prune_takes_a_rows_judges_with_it(project, agent):
    project.record()
    project.rows(questions(2))
    project.replay("--eval-prune")
    assert not [name for name in project.files() if "row-2" in name]


@pytest.mark.parametrize("damage", ["delete", "edit"])
def test_a_lost_prompt_is_named_and_record_puts_it_back_for_nothing(project, agent, damage):
    project.record()
    before = project.files()
    (name,) = holding(before, "Be kind.")
    if damage == "delete":
        (project.path / name).unlink()
    else:
        agent.edit(name, "Be kind.", "Be warm.")
        agent.edit("prompt.txt", "Be kind.", "Be warm.")
    run = project.replay()
    assert run.counts == (0, 0, 3)
    assert name.removeprefix("cassettes/") in run.out
    project.write("prompt.txt", PROMPT)
    agent.heard()
    assert project.record().code == 0
    assert (agent.heard(), project.files()) == ((0, 0, 0), before)


def test_an_image_that_every_row_sends_is_stored_once(project):
    image = base64.b64encode(random.Random(0).randbytes(30_000)).decode()
    project.rows(questions(3))
    project.test(f"""
        @pytest.mark.golden("rows.jsonl")
        def test_it(case, llm):
            image = {{"type": "image_url", "image_url": {{"url": "data:image/png;base64,{image}"}}}}
            text = {{"type": "text", "text": case.input}}
            llm.chat([{{"role": "user", "content": [text, image]}}])
    """)
    project.server.respond = lambda request: "A parcel."
    project.record()
    assert len(holding(project.files(), image)) == 1
    assert project.replay().counts == (3, 0, 0)


VECTOR = struct.unpack("1536f", struct.pack("1536f", *(n / 7919 for n in range(1536))))


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("chat/completions", lambda: chat_stream([f"word{n} " for n in range(500)])),
        ("embeddings", lambda: {"data": [{"embedding": VECTOR}]}),
    ],
)
def test_streams_and_embeddings_are_short_and_replay_to_the_byte(tmp_path, server, path, reply):
    server.respond = lambda request: reply()
    body, bodies = {"model": "m", "messages": [], "input": "a", "stream": "chat" in path}, []
    for mode in ("record", "replay"):
        with use_cassette(tmp_path / "row.json", mode=mode):
            bodies.append(httpx2.post(f"{server.url}/{path}", json=body).content)
    assert bodies[0] == bodies[1]
    assert (tmp_path / "row.json").stat().st_size < len(bodies[0]) / 3


texts = st.sampled_from(["", "a", "x\n" * 70, "x\n" * 90, "y" * 30, "a/b~", *sorted(MARKERS)])
values = st.recursive(
    texts | st.sampled_from([None, True, 1, 1.0, [0.5] * 40]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
messages = st.fixed_dictionaries({"role": st.sampled_from(["system", "user"]), "content": values})


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.lists(messages, max_size=4), values), max_size=4), st.booleans())
def test_any_calls_read_back_as_they_were_written(tmp_path_factory, turns, with_parts):
    parts = CassetteFolder(tmp_path_factory.getbasetemp() / "parts" if with_parts else None).parts
    calls, said = [], []
    for more, response in turns:
        said = [*said, *more]
        call = {"kind": "model", "model": "m", "request": {"messages": said, "tools": response}}
        calls.append(call | {"response": response, "recorded_on": "", "seconds": 0})
    written = Cassette(calls).text(parts).encode()
    assert json.dumps(Cassette.parse(written, "row.json", parts).calls) == json.dumps(calls)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["", "id: a", 'data: {"a": 1}', 'data: {"a": "\\""}', "{", '"'])))
def test_any_stream_unfolds_to_its_lines(lines):
    pieces = fold_stream(lines)
    assert pieces is None or unfold_stream(pieces) == lines
