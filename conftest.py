"""Fixtures that the tests share. The suites in evals/ need none, and neither will yours."""

import pytest


@pytest.fixture
def server():
    """A loopback model server."""
    from tests.support.server import Server

    with Server() as running:
        yield running


@pytest.fixture
def project(tmp_path, server):
    """An empty project whose default model `m` is on that server."""
    from tests.support.project import Project

    return Project(tmp_path, server)
