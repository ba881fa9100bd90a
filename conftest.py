"""Fixtures that the tests share. The suites in evals/ need none, and neither will yours."""

import threading

import pytest


@pytest.fixture
def server():
    """A loopback model server."""
    from tests.support.server import Server

    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def project(tmp_path, server):
    """An empty project whose default model `m` is on that server."""
    from tests.support.project import Project

    return Project(tmp_path, server)
