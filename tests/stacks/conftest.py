"""Real frameworks against loopback servers. `make test-stacks` installs and runs them."""

import pytest

from tests.stacks.harness import Stack


@pytest.fixture
def stack(project, server):
    return Stack(project, server)
