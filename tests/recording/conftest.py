import pytest

from tests.support.agent import Agent


@pytest.fixture
def agent(project, server):
    return Agent(project, server)
