import os
from concurrent.futures import ThreadPoolExecutor

from pytest_supportbot_evals.core.files import write_atomically


def test_a_link_or_a_pipe_is_written_through_and_not_replaced(tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(tmp_path / "target")
    os.mkfifo(pipe)
    write_atomically(link, "text")
    with ThreadPoolExecutor() as pool:
        pool.submit(write_atomically, pipe, "text")
        assert pipe.read_text() == (tmp_path / "target").read_text() == "text"
    assert (link.is_symlink(), pipe.is_fifo()) == (True, True)
